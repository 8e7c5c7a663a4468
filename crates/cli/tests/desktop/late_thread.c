/* Preloaded in place of libpipewire's logger, it pauses where a busy machine might: the data
 * thread then enters its loop just while it is being told to stop. */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

void pw_log_logt(int level, void *topic, const char *file, int line, const char *function,
                 const char *format, ...) {
    if (!strstr(file, "data-loop.c")) return;
    if (!strcmp(function, "pw_data_loop_stop") && strstr(format, "stopping")) usleep(50000);
    if (!strcmp(function, "do_stop")) usleep(600000);
    if (!strcmp(function, "do_loop") && strstr(format, "enter")) {
        fputs("held back\n", stderr);
        usleep(300000);
    }
}
