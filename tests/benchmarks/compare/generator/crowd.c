// Brings clients in, and groups them by the room that the server gave them.
#include "generator.h"

Client clients[MAX_CLIENTS];
Room rooms[MAX_CLIENTS];
int clientCount, roomCount;
static int wanted, seated;

static void openNext(void) {
    if (clientCount == wanted) return;
    Client *client = &clients[clientCount];
    client->number = clientCount++;
    dialect->open(client);
}

static long unseated(void) { return wanted - seated; }

void join(int count, int atOnce) {
    if ((wanted += count) > MAX_CLIENTS) fail("The generator holds at most %d clients.", MAX_CLIENTS);
    for (int i = 0; i < atOnce; i++) openNext();
    awaitAll("seats", unseated);
}

static Room *roomNamed(const char *name) {
    for (int i = roomCount - 1; i >= 0; i--)
        if (!strcmp(rooms[i].members[0]->roomName, name)) return &rooms[i];
    Room *room = &rooms[roomCount++];
    room->headSize = dialect->paintedHead ? dialect->paintedHead(room->head, name) : 0;
    return room;
}

void seat(Client *client) {
    Room *room = client->room = roomNamed(client->roomName);
    if (room->size == roomSize) fail("Room %s was given more than %d clients.", client->roomName, roomSize);
    client->seat = room->size++;
    room->members[client->seat] = client;
    seated++;
    openNext();
}
