// The floor: passes each WebSocket frame to its sender's room, with one send for each delivery.
// It validates nothing, takes only short frames, and skips the handshake's key, so it serves the generator alone.
#define _GNU_SOURCE
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <unistd.h>

enum { MAX_CLIENTS = 20000, MAX_UNREAD = 256 };

typedef struct { int socket, place, unreadSize; unsigned char unread[MAX_UNREAD]; } Client;

static Client clients[MAX_CLIENTS], *places[MAX_CLIENTS];
static int accepted, seated, roomSize;

static int takeHandshake(Client *client, unsigned char *data, int size) {
    unsigned char *end = memmem(data, size, "\r\n\r\n", 4);
    if (!end) return 0;
    places[client->place = seated++] = client;
    char room[32];
    int length = sprintf(room, "room %d", client->place / roomSize);
    dprintf(client->socket, "HTTP/1.1 101 Switching Protocols\r\n\r\n\x81%c%s", length, room);
    return end + 4 - data;
}

static int takeFrame(Client *client, unsigned char *data, int size) {
    if (size < 6 || size < 6 + (data[1] & 127)) return 0;
    int length = data[1] & 127, first = client->place - client->place % roomSize;
    unsigned char frame[2 + 127] = {data[0], length};
    for (int i = 0; i < length; i++) frame[2 + i] = data[6 + i] ^ data[2 + i % 4];
    for (int place = first; place < first + roomSize && place < seated; place++)
        send(places[place]->socket, frame, 2 + length, MSG_NOSIGNAL);
    return 6 + length;
}

static void receive(Client *client) {
    static unsigned char buffer[65536];
    memcpy(buffer, client->unread, client->unreadSize);
    int got = recv(client->socket, buffer + client->unreadSize, sizeof buffer - client->unreadSize, 0);
    int at = 0, end = client->unreadSize + got;
    if (got > 0)
        for (int taken; (taken = (client->place < 0 ? takeHandshake : takeFrame)(client, buffer + at, end - at));)
            at += taken;
    if (got > 0 && end - at <= MAX_UNREAD) {
        memcpy(client->unread, buffer + at, client->unreadSize = end - at);
    } else {
        close(client->socket);
        client->socket = -1;
    }
}

static void admit(int poller, int socket) {
    if (socket < 0 || accepted == MAX_CLIENTS) exit(1);
    setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    clients[accepted] = (Client){.socket = socket, .place = -1};
    epoll_ctl(poller, EPOLL_CTL_ADD, socket, &(struct epoll_event){EPOLLIN, {.ptr = &clients[accepted++]}});
}

int main(int count, char **arguments) {
    if (count != 2 || (roomSize = atoi(arguments[1])) < 1) return fputs("Usage: relay ROOM_SIZE\n", stderr), 2;
    struct sockaddr_in address = {AF_INET, 0, {htonl(INADDR_LOOPBACK)}, {0}};
    int listener = socket(AF_INET, SOCK_STREAM, 0), poller = epoll_create1(0);
    if (bind(listener, (struct sockaddr *)&address, sizeof address) || listen(listener, SOMAXCONN))
        return perror("listen"), 1;
    getsockname(listener, (struct sockaddr *)&address, &(socklen_t){sizeof address});
    printf("http://127.0.0.1:%d/\n", ntohs(address.sin_port));
    fflush(stdout);
    epoll_ctl(poller, EPOLL_CTL_ADD, listener, &(struct epoll_event){EPOLLIN, {.ptr = NULL}});
    for (struct epoll_event events[256];;)
        for (int i = 0, ready = epoll_wait(poller, events, 256, -1); i < ready; i++) {
            if (events[i].data.ptr) receive(events[i].data.ptr);
            else admit(poller, accept(listener, NULL, NULL));
        }
}
