// A command, so that the same file builds for the host and for this machine.
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
    unsigned below = argc > 1 ? (unsigned)atoi(argv[1]) : 0, count = 0;
    for (unsigned n = 2; n < below; n++) {
        unsigned d = 2;
        while (d * d <= n && n % d != 0) d++;
        count += d * d > n;
    }
    printf("%u", count);
}
