/* An FMU logs through a variadic function, which Python cannot be. This one formats the message and passes it on. */

#include <stdarg.h>
#include <stdio.h>

#include "fmi2Functions.h"

FMI2_Export void (*sink)(void *environment, int status, const char *text);

FMI2_Export void logger(void *environment, const char *name, int status, const char *category, const char *format, ...) {
    char text[4096];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format ? format : "", arguments);
    va_end(arguments);
    sink(environment, status, text);
}
