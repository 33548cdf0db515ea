/* An FMU logs through a variadic function, which Python cannot be. This one formats the message and passes it on. */

#include <stdarg.h>
#include <stddef.h>

EXPORT int (*print)(char *text, size_t size, const char *format, va_list arguments);
EXPORT void (*sink)(void *environment, int status, const char *text);

EXPORT void logger(void *environment, const char *name, int status, const char *category, const char *format, ...) {
    char text[3000]; /* Windows needs its C library for more than a page of stack. */
    va_list arguments;
    va_start(arguments, format);
    print(text, sizeof text, format ? format : "", arguments);
    va_end(arguments);
    sink(environment, status, text);
}
