/* Takes the place of minizinc.exe under Wine, and ends its lines in CRLF as that does.
 *
 * It compiles a model that is FlatZinc already, and formats solutions by repeating them. A model
 * that calls `trace` never finishes compiling. */

#include <stdio.h>
#include <string.h>
#include <windows.h>

static char line[1 << 16];

static void copy(FILE *from, FILE *to) {
    while (fgets(line, sizeof line, from)) {
        if (strstr(line, "trace(")) {
            fputs("started\n", stderr);
            fflush(stderr);
            Sleep(INFINITE);
        }
        fputs(line, to);
        fflush(to);
    }
}

int main(int count, char **arguments) {
    FILE *from = stdin, *to = stdout;
    for (int at = 1; at + 1 < count; at++) {
        if (strcmp(arguments[at], "--fzn") == 0) {
            from = fopen(arguments[count - 1], "r");
            to = fopen(arguments[at + 1], "w");
        } else if (strcmp(arguments[at], "--ozn") == 0) {
            fclose(fopen(arguments[at + 1], "w"));
        }
    }
    copy(from, to);
}
