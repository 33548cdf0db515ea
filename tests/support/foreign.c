/* An FMU from another tool: it reports what it was given, and misbehaves on request. */
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef _WIN32
#define API __declspec(dllexport)
#else
#define API __attribute__((visibility("default")))
#endif

enum { U, K, Y, C, AT, STEPS, LAST_STEP, X, TWICE_K, REALS };
enum { FAULT, I_IN, I_OUT, E_IN, E_OUT, LENGTH, INTEGERS };
enum { NONE, ERROR, DISCARD, STOP, CRASH, HANG, SHORT_STEPS, NOT_A_NUMBER, WARN, FATAL, STOP_WITHIN };

typedef struct {
    void (*logger)(void *, const char *, int, const char *, const char *, ...);
    void *allocate, *free, *finished, *environment;
} Callbacks;

typedef struct {
    double r[REALS], time, stop, slope;
    int i[INTEGERS], b, stopped;
    char s[64];
    Callbacks calls;
    char name[16];
} Fmu;

/* It tells of its calls in calls.log, if the working folder has that file. */
static int tells;

static int tell(Fmu *m, const char *format, ...) {
    FILE *log = tells ? fopen("calls.log", "a") : NULL;
    if (!log) return 0;
    va_list arguments;
    va_start(arguments, format);
    fprintf(log, "%s ", m->name), vfprintf(log, format, arguments), fputc('\n', log);
    va_end(arguments);
    return fclose(log);
}

static void start(Fmu *m) {
    Fmu fresh = {.r = {[K] = 1}, .i = {[E_IN] = 1}, .calls = m->calls};
    memcpy(fresh.name, m->name, sizeof fresh.name);
    *m = fresh;
}

API int fmi2Reset(Fmu *m) { return start(m), tell(m, "Reset"); }

API void *fmi2Instantiate(char *name, int kind, char *guid, char *place, Callbacks *calls, int visible, int logs) {
    Fmu *m = malloc(sizeof *m);
    *m = (Fmu){.calls = *calls};
    start(m);
    strncpy(m->name, name, sizeof m->name - 1);
    FILE *log = fopen("calls.log", "r");
    if ((tells = log != NULL)) fclose(log);
    tell(m, "Instantiate");
    return m;
}

API int fmi2DoStep(Fmu *m, double time, double step, int final) {
    int fault = time + step / 2 > m->r[AT] ? m->i[FAULT] : NONE;
    tell(m, "DoStep %d", final);
    if (fabs(time - m->time) > 1e-9 || time + step > m->stop) fault = ERROR;
    if (fault == FATAL) return tell(m, "Fatal"), 4;
    if (m->i[FAULT] == STOP_WITHIN && time + step >= m->r[AT]) {
        m->r[X] += (m->r[AT] - time) * m->r[U], m->time = m->r[AT], m->stopped = 1;
        return 2;
    }
    m->r[U] += m->slope * step; /* A slope outlasts a new value. */
    if (fault == ERROR || fault == DISCARD || fault == STOP || fault == WARN)
        m->calls.logger(m->calls.environment, "", fault == ERROR ? 3 : fault == WARN ? 1 : 2, "", "my own word %d", fault);
    if (fault == CRASH) abort();
    for (volatile int hangs = fault == HANG; hangs;) {}
    m->stopped = fault == STOP;
    if (fault == ERROR) return 3;
    if (fault == DISCARD || fault == STOP || (fault == SHORT_STEPS && step > 3e-3)) return 2;
    if (fault == NOT_A_NUMBER) m->r[C] = NAN;
    m->time = time + step, m->r[STEPS]++, m->r[LAST_STEP] = step, m->r[X] += step * m->r[U];
    return 0;
}

#define EACH(name, type, statement)                              \
    API int name(Fmu *m, unsigned *at, size_t count, type *v) {  \
        for (size_t n = 0; n < count; n++) statement;            \
        return tell(m, #name);                                   \
    }

EACH(fmi2SetReal, double, m->r[at[n]] = v[n])
EACH(fmi2GetReal, double, v[n] = at[n] == Y ? m->r[K] * m->r[U] + m->r[C] : at[n] == TWICE_K ? 2 * m->r[K] : m->r[at[n]])
EACH(fmi2SetInteger, int, m->i[at[n]] = v[n])
EACH(fmi2GetInteger, int, v[n] = at[n] == LENGTH ? (int)strlen(m->s) : m->i[at[n] - (at[n] == I_OUT || at[n] == E_OUT)])
EACH(fmi2SetBoolean, int, m->b = v[n])
EACH(fmi2GetBoolean, int, v[n] = m->b)
EACH(fmi2SetString, char *, strncpy(m->s, v[n], sizeof m->s - 1))
EACH(fmi2GetString, char *, v[n] = m->s)

EACH(setSlope, double, m->slope = v[n])

API int fmi2SetRealInputDerivatives(Fmu *m, unsigned *at, size_t count, int *orders, double *v) {
    return setSlope(m, at, count, v);
}

API int fmi2SetupExperiment(Fmu *m, int has_tolerance, double tolerance, double time, int has_stop, double stop) {
    m->time = time, m->stop = has_stop ? stop : HUGE_VAL;
    return tell(m, "Setup %g %.12g", has_tolerance ? tolerance : 0, m->stop);
}

API int fmi2Terminate(Fmu *m) { return tell(m, "Terminate"); }
API int fmi2GetFMUstate(Fmu *m, Fmu **state) { return *(*state = *state ? *state : malloc(sizeof *m)) = *m, 0; }
API int fmi2SetFMUstate(Fmu *m, Fmu *state) { return *m = *state, 0; }
API int fmi2FreeFMUstate(Fmu *m, Fmu **state) { return free(*state), *state = 0, tell(m, "FreeState"); }
API int fmi2GetBooleanStatus(Fmu *m, int kind, int *value) { return *value = m->stopped, 0; }
API int fmi2GetRealStatus(Fmu *m, int kind, double *value) { return *value = m->time, 0; }
API void fmi2FreeInstance(Fmu *m) { tell(m, "Free"), free(m); }
API const char *fmi2GetTypesPlatform(void) { return "default"; }
API const char *fmi2GetVersion(void) { return "2.0"; }

#define ANSWER(name, status) API int name(void) { return status; }
ANSWER(fmi2SetDebugLogging, 0) ANSWER(fmi2EnterInitializationMode, 0) ANSWER(fmi2ExitInitializationMode, 0)
ANSWER(fmi2SerializedFMUstateSize, 3) ANSWER(fmi2SerializeFMUstate, 3)
ANSWER(fmi2DeSerializeFMUstate, 3) ANSWER(fmi2GetDirectionalDerivative, 3)
ANSWER(fmi2GetRealOutputDerivatives, 3) ANSWER(fmi2CancelStep, 3) ANSWER(fmi2GetStatus, 3)
ANSWER(fmi2GetIntegerStatus, 3) ANSWER(fmi2GetStringStatus, 3)
