// The client's part of Reynard's real-time views: numbered inputs, and reports of which update it has seen.
#include "generator.h"
#include <math.h>

enum { CHANGES = 1, WHOLE_VIEW = 2 };
enum { REPORT_EVERY = 250, DRAWN_BEHIND = 100 }; // Milliseconds.

// A browser draws the others a little in the past, and each call says what it was showing.
static double seenAt(Client *client) {
    long time = client->viewTime - DRAWN_BEHIND;
    if (time > client->reportedTime) client->reportedTime = time;
    return time / 1e3;
}

int reynardMove(char *out, Client *client, int x, int y) {
    return sprintf(out, "{\"op\":\"call\",\"cmd\":\"move\",\"room\":%s,\"data\":{\"x\":%d,\"y\":%d},\"seenAt\":%.3f}",
                   client->roomName, x, y, seenAt(client));
}

int reynardSteer(char *out, Client *client, int turn) {
    return sprintf(out, "{\"op\":\"call\",\"cmd\":\"steer\",\"room\":%s,\"data\":{\"turn\":%.16g},\"number\":%ld,\"seenAt\":%.3f}",
                   client->roomName, (double)turn / FULL_TURN, client->sent, seenAt(client));
}

static void reportView(Client *client, bool asksForCompact) {
    char text[MESSAGE_SIZE];
    sprintf(text, "{\"op\":\"viewSeen\",\"data\":{\"room\":%s,\"time\":%.3f%s}}", client->roomName,
            client->viewTime / 1e3, asksForCompact ? ",\"compact\":true" : "");
    sendText(client, text);
    client->reportedTime = client->viewTime;
}

static double numberAfter(Client *client, Bytes message, const char *label) {
    const char *at = memmem(message.at, message.size, label, strlen(label));
    if (!at) reject(client, "got an update without its time or its input", message);
    return atof(at + strlen(label));
}

static unsigned long takeNumber(Client *client, Bytes *rest) {
    unsigned long number = 0;
    for (int shift = 0; rest->size && shift < 56; shift += 7) {
        unsigned char byte = *rest->at;
        *rest = (Bytes){rest->at + 1, rest->size - 1};
        number |= (unsigned long)(byte & 0x7F) << shift;
        if (byte < 0x80) return number;
    }
    reject(client, "got an update with a broken head", *rest);
}

static long takeSigned(Client *client, Bytes *rest) {
    unsigned long number = takeNumber(client, rest);
    return number & 1 ? -(long)(number / 2) - 1 : (long)(number / 2);
}

Bytes reynardUpdate(Client *client, Bytes message) {
    bool isState = STARTS(message, "{\"event\":\"state\"");
    if (isState || STARTS(message, "{\"event\":\"patch\"")) {
        client->viewTime = lround(1e3 * numberAfter(client, message, "\"time\":"));
        client->applied = numberAfter(client, message, "\"input\":");
    } else {
        int kind = message.size ? message.at[0] : 0;
        if (kind != CHANGES && kind != WHOLE_VIEW) reject(client, "got this among its updates", message);
        if (kind == WHOLE_VIEW) client->viewTime = client->applied = 0;
        message = (Bytes){message.at + 1, message.size - 1};
        takeNumber(client, &message); // The room.
        client->viewTime += takeSigned(client, &message);
        client->applied += takeSigned(client, &message);
    }
    client->hasView = true;
    if (isState || client->viewTime - client->reportedTime >= REPORT_EVERY) reportView(client, isState);
    return message;
}
