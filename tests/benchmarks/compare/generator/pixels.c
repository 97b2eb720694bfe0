// Paints, and checks every delivery byte for byte.
//
// A pixel spells its painter's seat and that painter's count of messages. The first member to hear a broadcast must
// find it to be some member's oldest undelivered pixel, and logs it. The others must hear the log, in its order.
#include "generator.h"

enum { SIDE = 32, PIXELS = 2 * SIDE * SIDE, SEATS = 64, PER_SEAT = PIXELS / SEATS };

typedef struct { char bytes[MESSAGE_SIZE]; size_t size; } Message;

static Message requests[PIXELS], tails[PIXELS];
static long owed;

static int pixelOf(const Client *painter, long count) { return painter->seat * PER_SEAT + count % PER_SEAT; }

static void begin(void) {
    if (roomSize > SEATS) fail("A pixel can spell only %d seats.", SEATS);
    for (int pixel = 0; pixel < PIXELS; pixel++) {
        int on = pixel % 2, x = pixel / 2 % SIDE, y = pixel / 2 / SIDE;
        requests[pixel].size = dialect->paint(requests[pixel].bytes, on, x, y);
        tails[pixel].size = dialect->paintedTail(tails[pixel].bytes, on, x, y);
    }
    for (int i = 0; i < clientCount; i++) clients[i].heard = clients[i].room->logged = 0;
}

static void paint(Client *client) {
    if (client->sent - client->relayed == MAX_UNDELIVERED) fail("The server has fallen too far behind.");
    Message *request = &requests[pixelOf(client, client->sent)];
    client->sentAt[client->sent++ % MAX_UNDELIVERED] = now();
    owed += client->room->size;
    sendFrame(client, dialect->frameKind, request->bytes, request->size);
}

static bool matches(Bytes message, const Room *room, int pixel) {
    const Message *tail = &tails[pixel];
    return message.size == room->headSize + tail->size && !memcmp(message.at + room->headSize, tail->bytes, tail->size) &&
           !memcmp(message.at, room->head, room->headSize);
}

static void logFirstHearing(Client *client, Bytes message) {
    Room *room = client->room;
    for (int seat = 0; seat < room->size; seat++) {
        Client *painter = room->members[seat];
        int pixel = pixelOf(painter, painter->relayed);
        if (painter->relayed == painter->sent || !matches(message, room, pixel)) continue;
        if (room->logged == room->capacity) {
            room->capacity = 2 * room->capacity + 64;
            room->log = resized(room->log, room->capacity * sizeof(Broadcast));
        }
        room->log[room->logged++] = (Broadcast){pixel, painter->sentAt[painter->relayed++ % MAX_UNDELIVERED]};
        return;
    }
    reject(client, "got a wrong delivery: it is nobody's next pixel", message);
}

static void hear(Client *client, Bytes message) {
    Room *room = client->room;
    if (client->heard == room->logged) logFirstHearing(client, message);
    else if (!matches(message, room, room->log[client->heard].pixel))
        reject(client, "got a wrong delivery: others in its room got another", message);
    Broadcast broadcast = room->log[client->heard++];
    owed--;
    if (tally.isTimed) sample(&tally.latency, readAt - broadcast.sentAt);
    if (readAt < tally.refillUntil && broadcast.pixel / PER_SEAT == client->seat) paint(client);
}

static long undelivered(void) { return owed; }
static void drain(void) { awaitAll("deliveries", undelivered); }

// Anything that comes now is surplus, and `hear` rejects it.
static void verify(void) { awaitQuiet(0.05); }

const Game pixels = {"pixels", .begin = begin, .send = paint, .hear = hear, .drain = drain, .verify = verify};
