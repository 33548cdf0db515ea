/* An FMU as another tool might write it: each of six outputs repeats its input, and it takes no input derivatives. */

#include <stdlib.h>

#include "fmi2Functions.h"

/* The value references of each type are 0 and 1 for the inputs, and 2 and 3 for the outputs. */
typedef struct {
    fmi2Real reals[2], time;
    fmi2Integer integers[2];
    fmi2Boolean booleans[2];
} Model;

fmi2Component fmi2Instantiate(fmi2String name, fmi2Type type, fmi2String guid, fmi2String resources,
                              const fmi2CallbackFunctions *callbacks, fmi2Boolean visible, fmi2Boolean logging) {
    return calloc(1, sizeof(Model));
}

void fmi2FreeInstance(fmi2Component c) { free(c); }

fmi2Status fmi2DoStep(fmi2Component c, fmi2Real time, fmi2Real step, fmi2Boolean no_rollback) {
    ((Model *)c)->time = time + step;
    return fmi2OK;
}

#define ACCESS(type, field)                                                                                    \
    fmi2Status fmi2Get##type(fmi2Component c, const fmi2ValueReference at[], size_t count, fmi2##type v[]) {   \
        for (size_t i = 0; i < count; i++) {                                                                   \
            if (at[i] > 3) return fmi2Error;                                                                   \
            v[i] = ((Model *)c)->field[at[i] % 2];                                                             \
        }                                                                                                      \
        return fmi2OK;                                                                                         \
    }                                                                                                          \
    fmi2Status fmi2Set##type(fmi2Component c, const fmi2ValueReference at[], size_t count, const fmi2##type v[]) { \
        for (size_t i = 0; i < count; i++) {                                                                   \
            if (at[i] > 1) return fmi2Error;                                                                   \
            ((Model *)c)->field[at[i]] = v[i];                                                                 \
        }                                                                                                      \
        return fmi2OK;                                                                                         \
    }

ACCESS(Real, reals)
ACCESS(Integer, integers)
ACCESS(Boolean, booleans)
