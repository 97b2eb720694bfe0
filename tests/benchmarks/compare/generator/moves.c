// Moves players, and checks that all members of a room get the same patches.
//
// What each room's first member hears goes to the file `heard`, and every player's last position to `positions`.
// observers.py holds the two against each other, with the server's own decoder.
#include "generator.h"

enum { FIELD = 1000 };
static const double QUIET = 0.4; // Eight patch intervals.

// Both coordinates change with every move.
static int xOf(const Client *client) { return (client->number * 37 + client->sent * 3) % FIELD; }
static int yOf(const Client *client) { return (client->number * 91 + client->sent * 7) % FIELD; }

static void begin(void) {
    static int settled; // Joining causes patches too.
    if (settled < clientCount) awaitQuiet(QUIET);
    settled = clientCount;
    for (int i = 0; i < clientCount; i++) clients[i].heard = clients[i].digest = 0;
}

static void move(Client *client) {
    char request[MESSAGE_SIZE];
    client->sent++;
    sendFrame(client, dialect->frameKind, request, dialect->move(request, client, xOf(client), yOf(client)));
}

static uint64_t mixed(uint64_t digest, Bytes message) {
    for (size_t at = 0; at < message.size; at += 8) {
        uint64_t word = 0;
        if (message.size - at >= 8) memcpy(&word, message.at + at, 8);
        else memcpy(&word, message.at + at, message.size - at);
        digest = (digest ^ digest >> 29 ^ word) * 0x9E3779B97F4A7C15;
    }
    return digest + message.size;
}

static void hear(Client *client, Bytes message) {
    client->heard++;
    client->digest = mixed(client->digest, dialect->readUpdate(client, message));
    if (!client->seat) record(client->roomName, message);
}

// Nothing says which patch is the last, so the clocks stop with the last move.
static void verify(void) {
    awaitQuiet(QUIET);
    FILE *positions = createFile("positions");
    for (Client *client = clients; client < clients + clientCount; client++) {
        const Client *first = client->room->members[0];
        if (!client->heard) fail("Client %d got no patches.", client->number);
        if (client->heard != first->heard || client->digest != first->digest)
            fail("Clients %d and %d share a room, but got different patches.", first->number, client->number);
        fprintf(positions, "%s %s %d %d\n", client->roomName, client->key, xOf(client), yOf(client));
    }
    closeFile(positions);
    flushRecords();
}

const Game moves = {"moves", .hasState = true, .begin = begin, .send = move, .hear = hear, .verify = verify};
