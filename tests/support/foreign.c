/* An FMU from another tool: it reports what it was given, and misbehaves on request. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#ifdef _WIN32
#define API __declspec(dllexport)
#else
#define API __attribute__((visibility("default")))
#endif

enum { U, K, Y, C, AT, STEPS, LAST_STEP, X, TWICE_K, REALS };
enum { FAULT, I_IN, I_OUT, E_IN, E_OUT, LENGTH, INTEGERS };
enum { NONE, ERROR, DISCARD, STOP, CRASH, HANG, SHORT_STEPS, NOT_A_NUMBER, WARN };

typedef struct {
    void (*logger)(void *, const char *, int, const char *, const char *, ...);
    void *allocate, *free, *finished, *environment;
} Callbacks;

typedef struct {
    double r[REALS], time;
    int i[INTEGERS], b, stopped;
    char s[64];
    Callbacks calls;
} Fmu;

API int fmi2Reset(Fmu *m) {
    *m = (Fmu){.r = {[K] = 1}, .i = {[E_IN] = 1}, .calls = m->calls};
    return 0;
}

API void *fmi2Instantiate(char *name, int kind, char *guid, char *place, Callbacks *calls, int visible, int logs) {
    Fmu *m = malloc(sizeof *m);
    m->calls = *calls;
    fmi2Reset(m);
    return m;
}

API int fmi2DoStep(Fmu *m, double time, double step, int final) {
    int fault = time + step / 2 > m->r[AT] ? m->i[FAULT] : NONE;
    if (fabs(time - m->time) > 1e-9) fault = ERROR;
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
        return 0;                                                \
    }

EACH(fmi2SetReal, double, m->r[at[n]] = v[n])
EACH(fmi2GetReal, double, v[n] = at[n] == Y ? m->r[K] * m->r[U] + m->r[C] : at[n] == TWICE_K ? 2 * m->r[K] : m->r[at[n]])
EACH(fmi2SetInteger, int, m->i[at[n]] = v[n])
EACH(fmi2GetInteger, int, v[n] = at[n] == LENGTH ? (int)strlen(m->s) : m->i[at[n] - (at[n] == I_OUT || at[n] == E_OUT)])
EACH(fmi2SetBoolean, int, m->b = v[n])
EACH(fmi2GetBoolean, int, v[n] = m->b)
EACH(fmi2SetString, char *, strncpy(m->s, v[n], sizeof m->s - 1))
EACH(fmi2GetString, char *, v[n] = m->s)

API int fmi2SetupExperiment(Fmu *m, int a, double b, double time) { return m->time = time, 0; }
API int fmi2GetFMUstate(Fmu *m, Fmu **state) { return *(*state = *state ? *state : malloc(sizeof *m)) = *m, 0; }
API int fmi2SetFMUstate(Fmu *m, Fmu *state) { return *m = *state, 0; }
API int fmi2FreeFMUstate(Fmu *m, Fmu **state) { return free(*state), *state = 0, 0; }
API int fmi2GetBooleanStatus(Fmu *m, int kind, int *value) { return *value = m->stopped, 0; }
API int fmi2GetRealStatus(Fmu *m, int kind, double *value) { return *value = m->time, 0; }
API void fmi2FreeInstance(Fmu *m) { free(m); }
API const char *fmi2GetTypesPlatform(void) { return "default"; }
API const char *fmi2GetVersion(void) { return "2.0"; }

#define ANSWER(name, status) API int name(void) { return status; }
ANSWER(fmi2SetDebugLogging, 0) ANSWER(fmi2EnterInitializationMode, 0) ANSWER(fmi2ExitInitializationMode, 0)
ANSWER(fmi2Terminate, 0) ANSWER(fmi2SerializedFMUstateSize, 3) ANSWER(fmi2SerializeFMUstate, 3)
ANSWER(fmi2DeSerializeFMUstate, 3) ANSWER(fmi2GetDirectionalDerivative, 3) ANSWER(fmi2SetRealInputDerivatives, 3)
ANSWER(fmi2GetRealOutputDerivatives, 3) ANSWER(fmi2CancelStep, 3) ANSWER(fmi2GetStatus, 3)
ANSWER(fmi2GetIntegerStatus, 3) ANSWER(fmi2GetStringStatus, 3)
