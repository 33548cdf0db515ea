/* What the C test programs share: a table of an FMU's functions, a way to fill it, and a replay of inputs. */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "fmi2FunctionTypes.h"

#ifdef _WIN32
#include <windows.h>
#define dlopen(path, flags) LoadLibraryA(path)
#define dlsym GetProcAddress
#define dlclose(library) !FreeLibrary(library)
#define dlerror() "LoadLibrary failed"
#else
#include <dlfcn.h>
#endif

#define FUNCTIONS(X, p)                                                                                               \
    X(p, GetTypesPlatform) X(p, GetVersion) X(p, SetDebugLogging) X(p, Instantiate) X(p, FreeInstance)                \
    X(p, SetupExperiment) X(p, EnterInitializationMode) X(p, ExitInitializationMode) X(p, Terminate) X(p, Reset)      \
    X(p, GetReal) X(p, GetInteger) X(p, GetBoolean) X(p, GetString)                                                   \
    X(p, SetReal) X(p, SetInteger) X(p, SetBoolean) X(p, SetString)                                                   \
    X(p, GetFMUstate) X(p, SetFMUstate) X(p, FreeFMUstate)                                                            \
    X(p, SerializedFMUstateSize) X(p, SerializeFMUstate) X(p, DeSerializeFMUstate)                                    \
    X(p, GetDirectionalDerivative) X(p, SetRealInputDerivatives) X(p, GetRealOutputDerivatives)                       \
    X(p, DoStep) X(p, CancelStep)                                                                                     \
    X(p, GetStatus) X(p, GetRealStatus) X(p, GetIntegerStatus) X(p, GetBooleanStatus) X(p, GetStringStatus)

#define FIELD(p, name) fmi2##name##TYPE *name;
typedef struct {
    FUNCTIONS(FIELD, )
    void *library;
} Fmu;

#define REQUIRE(condition) \
    ((condition) ? (void)0 : (fprintf(stderr, "%s:%d: not true: %s\n", __FILE__, __LINE__, #condition), exit(1)))
#define OK(call) REQUIRE((call) == fmi2OK)

static inline Fmu load(const char *path) {
    Fmu fmu;
    if (!(fmu.library = dlopen(path, RTLD_NOW))) fprintf(stderr, "%s: %s\n", path, dlerror()), exit(1);
#define FIND(p, name) REQUIRE(fmu.name = (fmi2##name##TYPE *)dlsym(fmu.library, "fmi2" #name));
    FUNCTIONS(FIND, )
    return fmu;
}

static inline void unload(Fmu *fmu) { REQUIRE(!dlclose(fmu->library)); }

typedef struct {
    char type; /* R, I or B. */
    fmi2ValueReference reference;
} Port;

/* As text: the GUID, the three counts, each port's type and reference, and rows of the time and the inputs. */
typedef struct {
    char guid[64];
    int inputs, outputs, rows;
    Port *ports;
    double *table;
} Script;

static inline Script read_script(const char *path) {
    Script s;
    FILE *file = fopen(path, "r");
    REQUIRE(file && fscanf(file, "%63s %d %d %d", s.guid, &s.inputs, &s.outputs, &s.rows) == 4);
    REQUIRE(s.ports = calloc(s.inputs + s.outputs, sizeof *s.ports));
    REQUIRE(s.table = calloc(s.rows * (s.inputs + 1), sizeof *s.table));
    for (int i = 0; i < s.inputs + s.outputs; i++)
        REQUIRE(fscanf(file, " %c %u", &s.ports[i].type, &s.ports[i].reference) == 2);
    for (int i = 0; i < s.rows * (s.inputs + 1); i++) REQUIRE(fscanf(file, "%lf", s.table + i) == 1);
    fclose(file);
    return s;
}

static inline void free_script(Script *s) { free(s->ports), free(s->table); }

static inline double time_of(const Script *s, int row) { return s->table[row * (s->inputs + 1)]; }

static inline fmi2Status put(const Fmu *fmu, fmi2Component c, Port port, double value) {
    if (port.type == 'R') return fmu->SetReal(c, &port.reference, 1, &value);
    const int whole = (int)value;
    return (port.type == 'I' ? fmu->SetInteger : fmu->SetBoolean)(c, &port.reference, 1, &whole);
}

static inline double take(const Fmu *fmu, fmi2Component c, Port port) {
    double value;
    int whole;
    if (port.type == 'R') return OK(fmu->GetReal(c, &port.reference, 1, &value)), value;
    return OK((port.type == 'I' ? fmu->GetInteger : fmu->GetBoolean)(c, &port.reference, 1, &whole)), whole;
}

static inline void feed(const Fmu *fmu, fmi2Component c, const Script *s, int row) {
    for (int i = 0; i < s->inputs; i++) OK(put(fmu, c, s->ports[i], s->table[row * (s->inputs + 1) + 1 + i]));
}

static inline void print_message(fmi2ComponentEnvironment environment, fmi2String name, fmi2Status status,
                                 fmi2String category, fmi2String message, ...) {
    (void)environment, (void)status, (void)category;
    fprintf(stderr, "%s: %s\n", name, message);
}

static inline fmi2Component start(const Fmu *fmu, const Script *s) {
    const fmi2CallbackFunctions callbacks = {print_message, calloc, free, NULL, NULL};
    fmi2Component c = fmu->Instantiate("test", fmi2CoSimulation, s->guid, NULL, &callbacks, fmi2False, fmi2False);
    REQUIRE(c);
    OK(fmu->SetupExperiment(c, fmi2False, 0, time_of(s, 0), fmi2False, 0));
    OK(fmu->EnterInitializationMode(c));
    feed(fmu, c, s, 0);
    OK(fmu->ExitInitializationMode(c));
    return c;
}

/* The step from this row to the next, over which this row's inputs are held. */
static inline void step(const Fmu *fmu, fmi2Component c, const Script *s, int row) {
    feed(fmu, c, s, row);
    OK(fmu->DoStep(c, time_of(s, row), time_of(s, row + 1) - time_of(s, row), fmi2True));
}

/* Writes a row of outputs for each row of inputs, as raw doubles. */
static inline void replay(const Fmu *fmu, const char *script, const char *result) {
    Script s = read_script(script);
    fmi2Component c = start(fmu, &s);
    FILE *file = fopen(result, "wb");
    REQUIRE(file);
    for (int row = 0; row < s.rows; row++) {
        if (row) step(fmu, c, &s, row - 1);
        for (int i = 0; i < s.outputs; i++) {
            const double value = take(fmu, c, s.ports[s.inputs + i]);
            REQUIRE(fwrite(&value, sizeof value, 1, file) == 1);
        }
    }
    OK(fmu->Terminate(c));
    fmu->FreeInstance(c);
    free_script(&s);
    REQUIRE(!fclose(file));
}
