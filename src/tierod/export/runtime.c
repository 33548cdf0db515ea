#include <math.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "fmi2Functions.h"

#ifdef __GNUC__
#define RARE __attribute__((cold, noinline))
#else
#define RARE
#endif

/* What runs only when a parameter changes can be long, and is not worth the optimiser's time. */
#ifdef __clang__
#define UNHURRIED __attribute__((optnone, noinline))
#else
#define UNHURRIED
#endif

typedef enum { REAL, INTEGER, BOOLEAN, STRING } Type;
typedef enum { FIXED, TUNABLE, INPUT, COMPUTED } Role;

typedef struct {
    double low, high;
    Type type;
    Role role;
    const char *name, *allowed;
} Variable;

/* `the_guid` and `starts`, the variables' start values, are declared ahead of this file.

   The model keeps everything in one array, whose sections start at PARAMETERS, INPUTS, OUTPUTS, SLOPES, TIME, STEP,
   LEFT, STATES and FINDINGS. A value reference is a place in it.

     derive      constants, from the parameters
     initialise  the first state and outputs
     tick        one sub-step, which it takes off LEFT
     finish      the outputs at the end of a step
     inspect     for each requirement, whether it holds and the value to report */

/* THE MODEL */

enum { INSTANTIATED = 1, INITIALISING = 2, STEPPING = 4, TERMINATED = 8, FAILED = 16 };
enum { STARTING = INSTANTIATED | INITIALISING, ALIVE = STARTING | STEPPING };

/* All that changes, without pointers or padding, so that a copy of its bytes is a saved state. */
typedef struct {
    double v[SIZE];
    int32_t phase;
    int32_t stale; /* Something was set that the constants or the first outputs depend on. */
} State;

typedef struct {
    State state;
    char guid[40];
    uint64_t checksum;
} Snapshot;

typedef struct {
    State state;
    fmi2CallbackLogger logger;
    fmi2ComponentEnvironment environment;
    char *name;
} Instance;

/* Errors */

/* Importers use the message as a format, and expand '#' to variable names. */
static void log_error(fmi2CallbackLogger logger, fmi2ComponentEnvironment environment, const char *name,
                      const char *format, va_list arguments) {
    char text[512], escaped[2 * sizeof text], *out = escaped;
    vsnprintf(text, sizeof text, format, arguments);
    for (const char *in = text; *in; in++) {
        if (*in == '%' || *in == '#') *out++ = *in;
        *out++ = *in;
    }
    *out = 0;
    if (logger) logger(environment, name, fmi2Error, "logStatusError", escaped);
}

RARE static fmi2Status fail(Instance *self, const char *format, ...) {
    va_list arguments;
    if (!self) return fmi2Error;
    va_start(arguments, format);
    log_error(self->logger, self->environment, self->name, format, arguments);
    va_end(arguments);
    self->state.phase = FAILED;
    return fmi2Error;
}

RARE static fmi2Component refuse(const fmi2CallbackFunctions *callbacks, const char *name, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    if (callbacks) log_error(callbacks->logger, callbacks->componentEnvironment, name, format, arguments);
    va_end(arguments);
    return NULL;
}

RARE static fmi2Status out_of_turn(Instance *self, const char *function) {
    if (!self) return fmi2Error;
    const int phase = self->state.phase;
    return fail(self, "%s is not allowed %s", function,
                phase == INSTANTIATED   ? "before initialisation"
                : phase == INITIALISING ? "during initialisation"
                : phase == STEPPING     ? "after initialisation"
                : phase == TERMINATED   ? "after fmi2Terminate"
                                        : "after an error, until fmi2Reset or fmi2SetFMUstate");
}

#define ENTER(phases, function) \
    Instance *self = c;         \
    if (!self || !(self->state.phase & (phases))) return out_of_turn(self, function)

#define EXPECT(pointers, function) \
    if (!(pointers)) return fail(self, "%s was given a null pointer", function)

#define TRY(call) \
    if ((call) != fmi2OK) return fmi2Error

/* Checks */

RARE static fmi2Status name_the_diverged(Instance *self) {
    const double *v = self->state.v;
    const char *format = "%s is %g at %.10g s, but must be finite";
    for (int i = 0; i < STATE_COUNT; i++)
        if (!isfinite(v[STATES + i])) return fail(self, format, state_names[i], v[STATES + i], v[TIME]);
    for (int i = OUTPUTS; i < VARIABLE_COUNT; i++)
        if (!isfinite(v[i])) return fail(self, format, variables[i].name, v[i], v[TIME]);
    return fmi2OK;
}

/* Adding one to an exponent carries into the top bit only for infinity and NaN. Compilers vectorise this. */
static inline uint64_t overflows(const double *values, int count) {
    uint64_t found = 0, bits;
    for (int i = 0; i < count; i++) {
        memcpy(&bits, values + i, sizeof bits);
        found |= (bits & 0x7FF0000000000000u) + 0x0010000000000000u;
    }
    return found >> 63;
}

static inline fmi2Status check_finite(Instance *self) {
    const double *v = self->state.v;
    const uint64_t diverged = overflows(v + STATES, STATE_COUNT) | overflows(v + OUTPUTS, VARIABLE_COUNT - OUTPUTS);
    return diverged ? name_the_diverged(self) : fmi2OK;
}

static fmi2Status check(Instance *self) {
    const double *findings = self->state.v + FINDINGS;
    inspect(self->state.v);
    for (int i = 0; i < REQUIREMENT_COUNT; i++)
        if (findings[2 * i] == 0)
            return PROTECTED ? fail(self, "the parameters or inputs are outside what this FMU is valid for")
                             : fail(self, "%s%.10g%s", messages[i][0], findings[2 * i + 1], messages[i][1]);
    return check_finite(self);
}

/* Requirements may tie several parameters together, so they wait until something is computed from them. */
RARE static fmi2Status refresh(Instance *self) {
    derive(self->state.v);
    if (self->state.phase & STARTING) initialise(self->state.v);
    self->state.stale = 0;
    return check(self);
}

/* Life cycle */

const char *fmi2GetTypesPlatform(void) { return fmi2TypesPlatform; }

const char *fmi2GetVersion(void) { return fmi2Version; }

/* Only errors are logged, and those always. */
fmi2Status fmi2SetDebugLogging(fmi2Component c, fmi2Boolean on, size_t count, const fmi2String categories[]) {
    (void)on, (void)count, (void)categories;
    return c ? fmi2OK : fmi2Error;
}

fmi2Status fmi2Reset(fmi2Component c) {
    Instance *self = c;
    if (!self) return fmi2Error;
    memset(&self->state, 0, sizeof self->state);
    for (int i = 0; i < VARIABLE_COUNT; i++) self->state.v[i] = starts[i];
    self->state.phase = INSTANTIATED;
    self->state.stale = 1;
    return fmi2OK;
}

fmi2Component fmi2Instantiate(fmi2String name, fmi2Type type, fmi2String guid, fmi2String resources,
                              const fmi2CallbackFunctions *callbacks, fmi2Boolean visible, fmi2Boolean logging) {
    (void)resources, (void)visible, (void)logging;
    if (!name) name = "";
    if (type != fmi2CoSimulation) return refuse(callbacks, name, "this FMU is for co-simulation only");
    if (!guid || strcmp(guid, the_guid))
        return refuse(callbacks, name, "the GUID is %s, but must be %s", guid ? guid : "missing", the_guid);
    Instance *self = calloc(1, sizeof *self + strlen(name) + 1);
    if (!self) return refuse(callbacks, name, "out of memory");
    self->name = strcpy((char *)(self + 1), name);
    if (callbacks) self->logger = callbacks->logger, self->environment = callbacks->componentEnvironment;
    fmi2Reset(self);
    return self;
}

void fmi2FreeInstance(fmi2Component c) { free(c); }

/* Nothing depends on the stop time, so a step may pass it. */
fmi2Status fmi2SetupExperiment(fmi2Component c, fmi2Boolean has_tolerance, fmi2Real tolerance, fmi2Real start,
                               fmi2Boolean has_stop, fmi2Real stop) {
    (void)has_tolerance, (void)tolerance, (void)has_stop, (void)stop;
    ENTER(STARTING, "fmi2SetupExperiment");
    if (!isfinite(start)) return fail(self, "the start time is %g, but must be finite", start);
    self->state.v[TIME] = start;
    self->state.stale = 1;
    return fmi2OK;
}

fmi2Status fmi2EnterInitializationMode(fmi2Component c) {
    ENTER(INSTANTIATED, "fmi2EnterInitializationMode");
    self->state.phase = INITIALISING;
    return fmi2OK;
}

fmi2Status fmi2ExitInitializationMode(fmi2Component c) {
    ENTER(INITIALISING, "fmi2ExitInitializationMode");
    if (self->state.stale) TRY(refresh(self));
    self->state.phase = STEPPING;
    return fmi2OK;
}

fmi2Status fmi2Terminate(fmi2Component c) {
    ENTER(ALIVE | TERMINATED, "fmi2Terminate");
    self->state.phase = TERMINATED;
    return fmi2OK;
}

/* Stepping */

RARE static fmi2Status check_progress(Instance *self, long ticks) {
    const double *v = self->state.v;
    const long allowed = (long)(FREE_TICKS + TICKS_PER_SECOND * (v[STEP] < 10 ? v[STEP] : 10));
    TRY(check_finite(self));
    if (v[LEFT] > 0 && ticks < allowed) return fmi2OK;
    return fail(self, "the step of %.10g s needs over %ld sub-steps: the model is too stiff", v[STEP], allowed);
}

fmi2Status fmi2DoStep(fmi2Component c, fmi2Real time, fmi2Real step, fmi2Boolean no_rollback) {
    (void)no_rollback;
    ENTER(STEPPING, "fmi2DoStep");
    double *v = self->state.v;
    if (!(step > 0 && step < HUGE_VAL)) return fail(self, "the step is %g s, but must be positive and finite", step);
    /* Rounding and jitter pass. A lost or repeated step does not. */
    if (!(fabs(time - v[TIME]) <= 0.5 * step + 1e-8))
        return fail(self, "the step starts at %.10g s, but the FMU is at %.10g s", time, v[TIME]);
    if (self->state.stale) TRY(refresh(self));
    v[TIME] = time;
    v[STEP] = v[LEFT] = step;
    for (long ticks = 1;; ticks++) {
        tick(v);
        if (!(v[LEFT] > 0)) break;
        if (ticks % 1024 == 0) TRY(check_progress(self, ticks));
    }
    if (v[LEFT] != 0) return check_progress(self, 0);
    finish(v);
    v[TIME] = time + step;
    return ONLY_PARAMETERS_REQUIRED ? check_finite(self) : check(self);
}

fmi2Status fmi2CancelStep(fmi2Component c) { return fail(c, "no step is ever pending, so none can be cancelled"); }

/* Variables */

RARE static fmi2Status no_such_variable(Instance *self, Type type, fmi2ValueReference reference) {
    const char *const types[] = {"Real", "Integer", "Boolean", "String"};
    return fail(self, "no %s variable has the value reference %u", types[type], reference);
}

static inline int exists(Type type, fmi2ValueReference reference) {
    return (long long)reference < VARIABLE_COUNT && variables[reference].type == type;
}

RARE static fmi2Status refresh_for(Instance *self, const fmi2ValueReference references[], size_t count) {
    for (size_t i = 0; i < count; i++)
        if ((long long)references[i] >= OUTPUTS) return refresh(self);
    return fmi2OK;
}

RARE static fmi2Status set_other(Instance *self, fmi2ValueReference reference, double value) {
    const Variable *variable = &variables[reference];
    if (variable->role == COMPUTED) return fail(self, "%s is computed, so it cannot be set", variable->name);
    if (!(value >= variable->low && value <= variable->high))
        return fail(self, "%s is %.10g, but must be %s", variable->name, value, variable->allowed);
    if (value == self->state.v[reference]) return fmi2OK;
    if (variable->role == FIXED && self->state.phase == STEPPING)
        return fail(self, "%s is fixed at %.10g after initialisation, so it cannot be set to %.10g", variable->name,
                    self->state.v[reference], value);
    self->state.v[reference] = value;
    self->state.stale = 1;
    return fmi2OK;
}

static inline fmi2Status set(Instance *self, Type type, fmi2ValueReference reference, double value) {
    if (!exists(type, reference)) return no_such_variable(self, type, reference);
    const Variable *variable = &variables[reference];
    if (variable->role != INPUT || !(value >= variable->low && value <= variable->high))
        return set_other(self, reference, value);
    self->state.v[reference] = value;
    self->state.v[SLOPES + ((int)reference - INPUTS)] = 0;
    if (self->state.phase & STARTING) self->state.stale = 1;
    return fmi2OK;
}

#define GET(function, type, convert)                                                                    \
    ENTER(ALIVE | TERMINATED | FAILED, function);                                                       \
    EXPECT(!count || (references && values), function);                                                 \
    if ((self->state.phase & STARTING) && self->state.stale) TRY(refresh_for(self, references, count)); \
    for (size_t i = 0; i < count; i++) {                                                                \
        if (!exists(type, references[i])) return no_such_variable(self, type, references[i]);           \
        const double value = self->state.v[references[i]];                                              \
        values[i] = convert;                                                                            \
    }                                                                                                   \
    return fmi2OK

#define SET(function, type, convert)                                                 \
    ENTER(ALIVE, function);                                                          \
    EXPECT(!count || (references && values), function);                              \
    for (size_t i = 0; i < count; i++) TRY(set(self, type, references[i], convert)); \
    return fmi2OK

fmi2Status fmi2GetReal(fmi2Component c, const fmi2ValueReference references[], size_t count, fmi2Real values[]) {
    GET("fmi2GetReal", REAL, value);
}

fmi2Status fmi2GetInteger(fmi2Component c, const fmi2ValueReference references[], size_t count, fmi2Integer values[]) {
    GET("fmi2GetInteger", INTEGER, (fmi2Integer)fmax(fmin(round(value), 2147483647.0), -2147483648.0));
}

fmi2Status fmi2GetBoolean(fmi2Component c, const fmi2ValueReference references[], size_t count, fmi2Boolean values[]) {
    GET("fmi2GetBoolean", BOOLEAN, value != 0);
}

fmi2Status fmi2GetString(fmi2Component c, const fmi2ValueReference references[], size_t count, fmi2String values[]) {
    GET("fmi2GetString", STRING, ((void)value, ""));
}

fmi2Status fmi2SetReal(fmi2Component c, const fmi2ValueReference references[], size_t count, const fmi2Real values[]) {
    SET("fmi2SetReal", REAL, values[i]);
}

fmi2Status fmi2SetInteger(fmi2Component c, const fmi2ValueReference references[], size_t count,
                          const fmi2Integer values[]) {
    SET("fmi2SetInteger", INTEGER, values[i]);
}

fmi2Status fmi2SetBoolean(fmi2Component c, const fmi2ValueReference references[], size_t count,
                          const fmi2Boolean values[]) {
    SET("fmi2SetBoolean", BOOLEAN, values[i] != 0);
}

fmi2Status fmi2SetString(fmi2Component c, const fmi2ValueReference references[], size_t count,
                         const fmi2String values[]) {
    SET("fmi2SetString", STRING, 0);
}

/* Inputs are extrapolated in straight lines, so higher derivatives are accepted and not used. */
fmi2Status fmi2SetRealInputDerivatives(fmi2Component c, const fmi2ValueReference references[], size_t count,
                                       const fmi2Integer orders[], const fmi2Real values[]) {
    ENTER(ALIVE, "fmi2SetRealInputDerivatives");
    EXPECT(!count || (references && orders && values), "fmi2SetRealInputDerivatives");
    for (size_t i = 0; i < count; i++) {
        if (!exists(REAL, references[i]) || variables[references[i]].role != INPUT)
            return fail(self, "no Real input has the value reference %u", references[i]);
        if (orders[i] < 1 || !isfinite(values[i]))
            return fail(self, "derivative %d of %s is %g, but must be finite and of order 1 or more", orders[i],
                        variables[references[i]].name, values[i]);
        if (orders[i] == 1) self->state.v[SLOPES + ((int)references[i] - INPUTS)] = values[i];
    }
    return fmi2OK;
}

fmi2Status fmi2GetRealOutputDerivatives(fmi2Component c, const fmi2ValueReference references[], size_t count,
                                        const fmi2Integer orders[], fmi2Real values[]) {
    (void)references, (void)orders, (void)values;
    return c && !count ? fmi2OK : fail(c, "this FMU gives no output derivatives");
}

fmi2Status fmi2GetDirectionalDerivative(fmi2Component c, const fmi2ValueReference unknowns[], size_t unknown_count,
                                        const fmi2ValueReference knowns[], size_t known_count, const fmi2Real seed[],
                                        fmi2Real result[]) {
    (void)unknowns, (void)unknown_count, (void)knowns, (void)known_count, (void)seed, (void)result;
    return fail(c, "this FMU gives no directional derivatives");
}

/* Saved states */

/* FNV-1a. */
static uint64_t checksum(const State *state) {
    const unsigned char *bytes = (const unsigned char *)state;
    uint64_t hash = 14695981039346656037u;
    for (size_t i = 0; i < sizeof *state; i++) hash = (hash ^ bytes[i]) * 1099511628211u;
    return hash;
}

static int is_ours(const Snapshot *snapshot) { return snapshot && !memcmp(snapshot->guid, the_guid, sizeof the_guid); }

fmi2Status fmi2GetFMUstate(fmi2Component c, fmi2FMUstate *saved) {
    Instance *self = c;
    EXPECT(self && saved, "fmi2GetFMUstate");
    if (*saved && !is_ours(*saved)) return fail(self, "the state to overwrite is not one of this FMU");
    Snapshot *snapshot = *saved ? *saved : calloc(1, sizeof *snapshot);
    if (!snapshot) return fail(self, "out of memory");
    snapshot->state = self->state;
    memcpy(snapshot->guid, the_guid, sizeof the_guid);
    *saved = snapshot;
    return fmi2OK;
}

fmi2Status fmi2SetFMUstate(fmi2Component c, fmi2FMUstate saved) {
    Instance *self = c;
    if (!self || !is_ours(saved)) return fail(self, "the state to restore is not one of this FMU");
    self->state = ((Snapshot *)saved)->state;
    return fmi2OK;
}

fmi2Status fmi2FreeFMUstate(fmi2Component c, fmi2FMUstate *saved) {
    if (!c) return fmi2Error;
    if (saved) free(*saved), *saved = NULL;
    return fmi2OK;
}

fmi2Status fmi2SerializedFMUstateSize(fmi2Component c, fmi2FMUstate saved, size_t *size) {
    Instance *self = c;
    EXPECT(self && saved && size, "fmi2SerializedFMUstateSize");
    *size = sizeof(Snapshot);
    return fmi2OK;
}

fmi2Status fmi2SerializeFMUstate(fmi2Component c, fmi2FMUstate saved, fmi2Byte bytes[], size_t size) {
    Instance *self = c;
    Snapshot *snapshot = saved;
    EXPECT(self && bytes, "fmi2SerializeFMUstate");
    if (!is_ours(snapshot)) return fail(self, "the state to serialise is not one of this FMU");
    if (size < sizeof *snapshot)
        return fail(self, "the buffer has %lu bytes, but needs %lu", (unsigned long)size, (unsigned long)sizeof *snapshot);
    snapshot->checksum = checksum(&snapshot->state);
    memcpy(bytes, snapshot, sizeof *snapshot);
    return fmi2OK;
}

/* The standard does not say that *saved holds anything on entry, so it is only written. */
fmi2Status fmi2DeSerializeFMUstate(fmi2Component c, const fmi2Byte bytes[], size_t size, fmi2FMUstate *saved) {
    Instance *self = c;
    EXPECT(self && bytes && saved, "fmi2DeSerializeFMUstate");
    Snapshot *snapshot = calloc(1, sizeof *snapshot);
    if (!snapshot) return fail(self, "out of memory");
    if (size >= sizeof *snapshot) memcpy(snapshot, bytes, sizeof *snapshot);
    if (!is_ours(snapshot) || snapshot->checksum != checksum(&snapshot->state)) {
        free(snapshot);
        return fail(self, "the serialised state is damaged, or is not one of this FMU");
    }
    *saved = snapshot;
    return fmi2OK;
}

/* Status */

fmi2Status fmi2GetRealStatus(fmi2Component c, const fmi2StatusKind kind, fmi2Real *value) {
    if (!c || !value || kind != fmi2LastSuccessfulTime) return c ? fmi2Discard : fmi2Error;
    *value = ((Instance *)c)->state.v[TIME];
    return fmi2OK;
}

fmi2Status fmi2GetBooleanStatus(fmi2Component c, const fmi2StatusKind kind, fmi2Boolean *value) {
    if (!c || !value || kind != fmi2Terminated) return c ? fmi2Discard : fmi2Error;
    *value = fmi2False;
    return fmi2OK;
}

#define NO_STATUS(function, type)                                                  \
    fmi2Status function(fmi2Component c, const fmi2StatusKind kind, type *value) { \
        (void)kind, (void)value;                                                   \
        return c ? fmi2Discard : fmi2Error;                                        \
    }

NO_STATUS(fmi2GetStatus, fmi2Status)
NO_STATUS(fmi2GetIntegerStatus, fmi2Integer)
NO_STATUS(fmi2GetStringStatus, fmi2String)
