// Each server's wire protocol, as its own browser client speaks it.
#include "generator.h"

#define PIXEL "{\"on\":%s,\"x\":%d,\"y\":%d}"

static const char *spelled(bool on) { return on ? "true" : "false"; }

// Copies the JSON string or number that follows `label`.
static void copyAfter(Client *client, Bytes message, const char *label, char out[NAME_SIZE]) {
    const char *at = memmem(message.at, message.size, label, strlen(label)), *end = message.at + message.size;
    if (!at) reject(client, "got an answer that lacks a name", message);
    int size = 0;
    for (at += strlen(label); at < end && !strchr("\",}]", *at) && size < NAME_SIZE - 1; at++) out[size++] = *at;
    out[size] = 0;
}

static void seatAfter(Client *client, Bytes message, const char *label) {
    copyAfter(client, message, label, client->roomName);
    seat(client);
}

// Reynard: login, then joinMe, in JSON.

static void reynardOpen(Client *client) { upgrade(client, "/ws"); }

static void reynardLogin(Client *client) {
    char text[MESSAGE_SIZE];
    sprintf(text, "{\"id\":1,\"op\":\"login\",\"data\":{\"zone\":\"%s\",\"nick\":\"p%d\"}}", game->name, client->number);
    sendText(client, text);
}

static bool reynardConverse(Client *client, Bytes message) {
    if (client->room)
        return STARTS(message, "{\"event\":\"userEntered\"") || STARTS(message, "{\"re\":2,\"ok\"");
    if (STARTS(message, "{\"re\":1,\"ok\"")) {
        copyAfter(client, message, "\"key\":\"", client->key);
        sendText(client, "{\"id\":2,\"op\":\"joinMe\"}");
    } else if (STARTS(message, "{\"event\":\"roomJoined\"")) seatAfter(client, message, "\"room\":");
    else return STARTS(message, "{\"msg\":\"logOK\"") || STARTS(message, "{\"event\":\"roomList\"");
    return true;
}

static int reynardPaint(char *out, bool on, int x, int y) {
    return sprintf(out, "{\"op\":\"call\",\"cmd\":\"upd\",\"data\":" PIXEL "}", spelled(on), x, y);
}

static int reynardHead(char *out, const char *room) { return sprintf(out, "{\"msg\":\"upd\",\"room\":%s,", room); }
static int reynardTail(char *out, bool on, int x, int y) { return sprintf(out, "\"data\":" PIXEL "}", spelled(on), x, y); }

static void reynardAskTruth(Client *client) { sendText(client, "{\"id\":3,\"op\":\"call\",\"cmd\":\"finish\"}"); }

static Bytes reynardTruth(Bytes message) {
    static const char HEAD[] = "{\"re\":3,\"ok\":";
    return STARTS(message, HEAD) ? (Bytes){message.at + strlen(HEAD), message.size - strlen(HEAD) - 1} : (Bytes){0};
}

// Colyseus: a seat reserved over HTTP, then frames of a code, a type and MessagePack.

enum { JOIN_ROOM = 10, ROOM_DATA = 13, ROOM_STATE = 14, PATCH = 15, ROOM_BYTES = 17, INPUT = 19, TIMED = 0x80 };

static void colyseusOpen(Client *client) {
    char path[MESSAGE_SIZE];
    sprintf(path, "/matchmake/joinOrCreate/%s", game->name);
    post(client, path);
}

static void colyseusReserved(Client *client, Bytes answer) {
    char process[NAME_SIZE], path[4 * NAME_SIZE];
    copyAfter(client, answer, "\"processId\":\"", process);
    copyAfter(client, answer, "\"roomId\":\"", client->roomName);
    copyAfter(client, answer, "\"sessionId\":\"", client->key);
    sprintf(path, "/%s/%s?sessionId=%s", process, client->roomName, client->key);
    upgrade(client, path);
}

static bool colyseusConverse(Client *client, Bytes message) {
    if (client->room || !message.size || message.at[0] != JOIN_ROOM) return false;
    sendFrame(client, BINARY, message.at, 1);
    seat(client);
    // It holds the schema, which a decoder of the state needs.
    return !game->hasState;
}

// msgpackr gives every object a 16-bit count of keys.
static int colyseusPaint(char *out, bool on, int x, int y) {
    const char bytes[] = {ROOM_DATA, '\xa3', 'u', 'p', 'd', '\xde', 0, 3, '\xa2', 'o', 'n', on ? '\xc3' : '\xc2',
                          '\xa1',    'x',    x,   '\xa1', 'y', y};
    memcpy(out, bytes, sizeof bytes);
    return sizeof bytes;
}

static int colyseusMove(char *out, Client *client, int x, int y) {
    (void)client;
    const char bytes[] = {ROOM_DATA, '\xa4', 'm', 'o', 'v', 'e', '\xde', 0, 2,
                          '\xa1', 'x', '\xcd', x >> 8, x, '\xa1', 'y', '\xcd', y >> 8, y};
    memcpy(out, bytes, sizeof bytes);
    return sizeof bytes;
}

// What its InputEncoder makes of one changed field of 16 bits. The server numbers the inputs as they come.
static int colyseusSteer(char *out, Client *client, int turn) {
    (void)client;
    const char bytes[] = {INPUT, '\x80', turn + FULL_TURN, (turn + FULL_TURN) >> 8};
    memcpy(out, bytes, sizeof bytes);
    return sizeof bytes;
}

// In a room with inputs, the time and the last input's number follow the code, in four bytes each.
static Bytes colyseusUpdate(Client *client, Bytes message) {
    const unsigned char *bytes = (const unsigned char *)message.at;
    int code = message.size ? bytes[0] & ~TIMED : 0;
    size_t head = code && bytes[0] & TIMED ? 9 : 1;
    if (message.size < head || (code != JOIN_ROOM && code != ROOM_STATE && code != PATCH))
        reject(client, "got this among its updates", message);
    if (head > 1) client->applied = bytes[5] | bytes[6] << 8 | bytes[7] << 16 | (long)bytes[8] << 24;
    client->hasView |= code == ROOM_STATE;
    return (Bytes){message.at + head, message.size - head};
}

// Both the request and its answer have the type 0.
static void colyseusAskTruth(Client *client) { sendFrame(client, BINARY, (char[]){ROOM_DATA, 0}, 2); }

static Bytes colyseusTruth(Bytes message) {
    return message.size > 2 && message.at[0] == ROOM_BYTES ? (Bytes){message.at + 2, message.size - 2} : (Bytes){0};
}

// Socket.IO: Engine.IO's packet type (0 open, 2 ping, 3 pong, 4 message), then its own (0 connect, 2 event).

static void socketioOpen(Client *client) { upgrade(client, "/socket.io/?EIO=4&transport=websocket"); }

static bool socketioConverse(Client *client, Bytes message) {
    if (message.size == 1 && message.at[0] == '2') sendText(client, "3");
    else if (client->room) return false;
    else if (STARTS(message, "0{")) sendText(client, "40");
    else if (STARTS(message, "42[\"seated\"")) seatAfter(client, message, ",\"");
    else return STARTS(message, "40{");
    return true;
}

static int socketioPaint(char *out, bool on, int x, int y) {
    return sprintf(out, "42[\"upd\"," PIXEL "]", spelled(on), x, y);
}

// The relay names a room, and then passes on whatever it gets.

static void relayOpen(Client *client) { upgrade(client, "/"); }

static bool relayConverse(Client *client, Bytes message) {
    if (client->room) return false;
    seatAfter(client, message, "room ");
    return true;
}

static int relayPaint(char *out, bool on, int x, int y) { return sprintf(out, PIXEL, spelled(on), x, y); }

static const Dialect DIALECTS[] = {
    {"reynard", TEXT, reynardOpen, .upgraded = reynardLogin, .converse = reynardConverse, .paint = reynardPaint,
     .paintedHead = reynardHead, .paintedTail = reynardTail, .move = reynardMove, .steer = reynardSteer,
     .readUpdate = reynardUpdate, .askTruth = reynardAskTruth, .truthIn = reynardTruth},
    {"colyseus", BINARY, colyseusOpen, .reserved = colyseusReserved, .converse = colyseusConverse,
     .paint = colyseusPaint, .paintedTail = colyseusPaint, .move = colyseusMove, .steer = colyseusSteer,
     .readUpdate = colyseusUpdate, .askTruth = colyseusAskTruth, .truthIn = colyseusTruth},
    {"socketio", TEXT, socketioOpen, .converse = socketioConverse, .paint = socketioPaint, .paintedTail = socketioPaint},
    {"relay", TEXT, relayOpen, .converse = relayConverse, .paint = relayPaint, .paintedTail = relayPaint},
};

const Dialect *findDialect(const char *name) {
    for (size_t i = 0; i < sizeof DIALECTS / sizeof *DIALECTS; i++)
        if (!strcmp(DIALECTS[i].name, name)) return &DIALECTS[i];
    fail("There is no dialect %s.", name);
}
