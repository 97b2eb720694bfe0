// Loads one server on loopback. It reads steps from its input, and answers each with a line of JSON:
//   join COUNT AT_ONCE | paced RATE SECONDS | saturate WINDOW SECONDS | idle 0 SECONDS | finish 0 0
// Any failed check ends it with status 1.
#include "generator.h"
#include <ctype.h>
#include <stdarg.h>

const Dialect *dialect;
const Game *game;
int port, serverPid, idleLoopPid, roomSize;
double patience;
bool isSplit, isSecure;

void fail(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    exit(1);
}

void reject(const Client *client, const char *why, Bytes message) {
    for (size_t i = 0; i < message.size && i < 400; i++) {
        unsigned char byte = message.at[i];
        fprintf(stderr, isprint(byte) ? "%c" : "\\x%02x", byte);
    }
    fail("\nClient %d %s.", client->number, why);
}

void *resized(void *memory, size_t size) {
    if (!(memory = realloc(memory, size))) fail("The generator is out of memory.");
    return memory;
}

// Keeps to its schedule whatever the server does. Rooms take turns, so each room's messages are evenly spread too.
static void paced(double rate, double seconds) {
    double gap = 1 / (rate * clientCount), start = now();
    long total = seconds / gap + 0.5;
    tally.isTimed = true;
    tickEvery(gap);
    for (long next = 0; next < total;) {
        pump(patience);
        for (double late; next < total && (late = now() - start - (next + 1) * gap) >= 0; next++) {
            sample(&tally.lateness, late);
            game->send(rooms[next % roomCount].members[next / roomCount % roomSize]);
        }
    }
    pump(0);
    tickEvery(0);
}

static void saturate(int window, double seconds) {
    tally.refillUntil = now() + seconds;
    for (int round = 0; round < window; round++)
        for (int i = 0; i < clientCount; i++) game->send(rooms[i % roomCount].members[i / roomCount]);
    while (now() < tally.refillUntil) pump(0.01);
}

static void takeStep(const char *step, double amount, double extent) {
    bool isPaced = !strcmp(step, "paced"), isLoad = isPaced || !strcmp(step, "saturate");
    if (isLoad) {
        if (!clientCount || clientCount != roomCount * roomSize)
            fail("%d clients should fill rooms of %d, but are in %d rooms.", clientCount, roomSize, roomCount);
        game->begin();
    }
    startMeter();
    if (isPaced) paced(amount, extent);
    else if (isLoad) saturate(amount, extent);
    else if (!strcmp(step, "join")) join(amount, extent);
    else if (!strcmp(step, "idle")) for (double end = now() + extent; now() < end;) pump(0.05);
    else if (!strcmp(step, "finish") && game->finish) game->finish();
    else fail("There is no step %s.", step);
    if (isLoad && game->drain) game->drain();
    stopMeter();
    if (isLoad && game->verify) game->verify();
    printMeter();
}

int main(int count, char **arguments) {
    if (count != 9) fail("Usage: generator DIALECT GAME PORT SERVER_PID ROOM_SIZE PATIENCE plain|split|tls IDLE_LOOP_PID\n");
    dialect = findDialect(arguments[1]);
    game = !strcmp(arguments[2], moves.name) ? &moves : !strcmp(arguments[2], arena.name) ? &arena : &pixels;
    port = atoi(arguments[3]);
    serverPid = atoi(arguments[4]);
    roomSize = atoi(arguments[5]);
    patience = atof(arguments[6]);
    isSplit = !strcmp(arguments[7], "split");
    isSecure = !strcmp(arguments[7], "tls");
    idleLoopPid = atoi(arguments[8]);
    if (roomSize < 1 || roomSize > MAX_SEATS) fail("A room holds from 1 to %d clients.", MAX_SEATS);
    if (game->hasState && !dialect->readUpdate) fail("%s has no state sync.", dialect->name);
    openLinks();
    char step[16];
    for (double amount, extent; scanf("%15s %lf %lf", step, &amount, &extent) == 3;) takeStep(step, amount, extent);
}
