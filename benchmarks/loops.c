/* The plain C loops that tierod is measured against. */

#define _ISOC11_SOURCE
#include <time.h>

#include "fmi2Functions.h"

typedef struct {
    fmi2Component instance;
    fmi2SetRealTYPE *set;
    fmi2SetRealInputDerivativesTYPE *slope;
    fmi2DoStepTYPE *step;
    fmi2GetRealTYPE *get;
} Fmu;

/* Each FMU's output feeds the next, with a slope if `sloped`. Every row records the time and all outputs. */
FMI2_Export int chain(const Fmu *fmus, int count, unsigned input, unsigned output, int sloped, long steps, double *rows) {
    const int order = 1;
    const double h = 1e-3;
    for (long k = 0; k < steps; k++) {
        double *before = rows + k * (count + 1), *now = before + count + 1;
        for (int i = 0; i < count; i++) {
            const Fmu *fmu = &fmus[i];
            if (i > 0) {
                const double slope = (now[i] - before[i]) * (1 / h);
                if (fmu->set(fmu->instance, &input, 1, &before[i]) > fmi2Warning) return 1;
                if (sloped && fmu->slope(fmu->instance, &input, 1, &order, &slope) > fmi2Warning) return 1;
            }
            if (fmu->step(fmu->instance, k * h, h, fmi2True) > fmi2Warning) return 1;
            if (fmu->get(fmu->instance, &output, 1, &now[i + 1]) > fmi2Warning) return 1;
        }
        now[0] = (k + 1) * h;
    }
    return 0;
}

/* One FMU at 1 ms: each step sets a row of `inputs`, which repeat after `period` rows, and gets all of `outputs`. */
FMI2_Export int drive(const Fmu *fmu, const unsigned *inputs, int input_count, const unsigned *outputs, int output_count,
                      const double *rows, long period, long steps, double *values) {
    for (long k = 0, row = 0; k < steps; k++, row = row + 1 < period ? row + 1 : 0) {
        if (fmu->set(fmu->instance, inputs, input_count, rows + row * input_count) > fmi2Warning) return 1;
        if (fmu->step(fmu->instance, k * 1e-3, 1e-3, fmi2True) > fmi2Warning) return 1;
        if (fmu->get(fmu->instance, outputs, output_count, values) > fmi2Warning) return 1;
    }
    return 0;
}

/* As drive, once through the rows. Each step's time in seconds replaces what `seconds` holds, if it is shorter. */
FMI2_Export int time_each(const Fmu *fmu, const unsigned *inputs, int input_count, const unsigned *outputs,
                          int output_count, const double *rows, long steps, double *values, double *seconds) {
    for (long k = 0; k < steps; k++) {
        struct timespec start, end;
        timespec_get(&start, TIME_UTC);
        if (fmu->set(fmu->instance, inputs, input_count, rows + k * input_count) > fmi2Warning) return 1;
        if (fmu->step(fmu->instance, k * 1e-3, 1e-3, fmi2True) > fmi2Warning) return 1;
        if (fmu->get(fmu->instance, outputs, output_count, values) > fmi2Warning) return 1;
        timespec_get(&end, TIME_UTC);
        const double taken = (end.tv_sec - start.tv_sec) + 1e-9 * (end.tv_nsec - start.tv_nsec);
        if (taken < seconds[k]) seconds[k] = taken;
    }
    return 0;
}
