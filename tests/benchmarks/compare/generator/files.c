// The files in which the games leave what Python checks.
#include "generator.h"

static FILE *heard;

FILE *createFile(const char *name) {
    FILE *file = fopen(name, "w");
    if (!file) fail("Cannot write the file %s.", name);
    return file;
}

void closeFile(FILE *file) {
    if (fclose(file)) fail("Cannot write a file for the checks.");
}

// Adds a message to the file `heard`, which decoders.py replays.
void record(const char *name, Bytes message) {
    if (!heard) heard = createFile("heard");
    fprintf(heard, "%s %zu\n", name, message.size);
    fwrite(message.at, 1, message.size, heard);
}

void flushRecords(void) {
    if (fflush(heard)) fail("Cannot write what the clients heard.");
}
