// Steers blobs with numbered inputs, and times the updates that come back.
//
// What a sample of the clients hears goes to the file `heard`, and the server's own last state to `truth`.
// observers.py holds the two against each other, with the server's own decoder.
#include "generator.h"
#include <math.h>

enum { OBSERVERS = 40 };

static bool hasTruth;

static long withoutView(void) {
    long count = 0;
    for (int i = 0; i < clientCount; i++) count += !clients[i].hasView;
    return count;
}

static void begin(void) { awaitAll("views", withoutView); }

// Each blob weaves in a way of its own, and no input is the same as the last.
static void steer(Client *client) {
    char request[MESSAGE_SIZE];
    double turn = sin(client->number + ++client->sent * (0.03 + 0.001 * (client->number % 40)));
    sendFrame(client, dialect->frameKind, request, dialect->steer(request, client, lround(turn * FULL_TURN)));
}

static void keepTruth(Bytes truth) {
    FILE *file = createFile("truth");
    fwrite(truth.at, 1, truth.size, file);
    closeFile(file);
    hasTruth = true;
}

static void hear(Client *client, Bytes message) {
    Bytes truth = dialect->truthIn(message);
    if (truth.at) {
        keepTruth(truth);
        return;
    }
    dialect->readUpdate(client, message);
    if (tally.isTimed && client->heardAt) sample(&tally.latency, readAt - client->heardAt);
    client->heardAt = readAt;
    if (client->number < OBSERVERS) record(client->key, message);
}

static long unapplied(void) {
    long count = 0;
    for (int i = 0; i < clientCount; i++) count += clients[i].sent - clients[i].applied;
    return count;
}

static long truthsOwed(void) { return !hasTruth; }

static void finish(void) {
    awaitAll("acknowledgements of inputs", unapplied);
    dialect->askTruth(&clients[0]);
    awaitAll("answers with the server's state", truthsOwed);
    // The game has stopped, so the update that acknowledges one more input shows its last state.
    for (int i = 0; i < clientCount; i++) steer(&clients[i]);
    awaitAll("acknowledgements of inputs", unapplied);
    flushRecords();
}

const Game arena = {"arena", .hasState = true, .begin = begin, .send = steer, .hear = hear, .finish = finish};
