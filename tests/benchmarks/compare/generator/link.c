// Sockets, and just enough of HTTP and WebSocket.
#include "generator.h"
#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <sys/timerfd.h>
#include <unistd.h>

double readAt; // When the bytes now being handled were read.
static double progressAt; // The same for the last message of the game.
static int poller, ticker;

static void watch(int descriptor, Client *client) {
    struct epoll_event event = {.events = EPOLLIN, .data.ptr = client};
    if (epoll_ctl(poller, EPOLL_CTL_ADD, descriptor, &event)) fail("epoll: %s", strerror(errno));
}

void openLinks(void) {
    poller = epoll_create1(0);
    ticker = timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK);
    watch(ticker, NULL);
}

// Wakes `pump` that often, since epoll's own timeout counts whole milliseconds. Zero stops it.
void tickEvery(double seconds) {
    struct timespec gap = {seconds, (seconds - (long)seconds) * 1e9 + (seconds > 0)};
    if (timerfd_settime(ticker, 0, &(struct itimerspec){gap, gap}, NULL)) fail("timerfd: %s", strerror(errno));
}

static void sendAll(Client *client, const char *data, size_t size) {
    if (send(client->socket, data, size, MSG_NOSIGNAL | MSG_DONTWAIT) != (ssize_t)size)
        fail("Client %d could not send: the server has closed its connection, or stopped reading.", client->number);
}

static void request(Client *client, const char *method, const char *path, const char *rest) {
    struct sockaddr_in address = {AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}, {0}};
    client->socket = socket(AF_INET, SOCK_STREAM, 0);
    if (client->socket < 0 || connect(client->socket, (struct sockaddr *)&address, sizeof address))
        fail("Client %d could not connect: %s", client->number, strerror(errno));
    setsockopt(client->socket, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    watch(client->socket, client);
    char text[1024];
    sendAll(client, text, sprintf(text, "%s %s HTTP/1.1\r\nHost: 127.0.0.1:%d\r\n%s", method, path, port, rest));
}

void post(Client *client, const char *path) {
    client->stage = RESERVING;
    request(client, "POST", path, "Content-Type: application/json\r\nContent-Length: 2\r\n\r\n{}");
}

void upgrade(Client *client, const char *path) {
    client->stage = UPGRADING;
    request(client, "GET", path,
            "Upgrade: websocket\r\nConnection: Upgrade\r\n"
            "Sec-WebSocket-Key: cmV5bmFyZCBiZW5jaCAwMQ==\r\nSec-WebSocket-Version: 13\r\n\r\n");
}

void sendFrame(Client *client, int kind, const char *payload, size_t size) {
    if (size > 125) fail("The generator sends only short frames.");
    char frame[6 + 125] = {kind, 0x80 | size, 0x5a, 0x17, 0x43, 0x68};
    for (size_t i = 0; i < size; i++) frame[6 + i] = payload[i] ^ frame[2 + i % 4];
    sendAll(client, frame, 6 + size);
}

// Like takeFrame, returns the bytes taken, or 0 if more must come first. `data` ends with a NUL.
static size_t takeAnswer(Client *client, Bytes data) {
    const char *end = strstr(data.at, "\r\n\r\n");
    if (!end) return 0;
    size_t headSize = end + 4 - data.at;
    if (client->stage == UPGRADING) {
        if (strncmp(data.at, "HTTP/1.1 101", 12)) reject(client, "was refused a WebSocket", data);
        client->stage = OPEN;
        if (dialect->upgraded) dialect->upgraded(client);
        return headSize;
    }
    const char *length = strcasestr(data.at, "content-length:");
    if (strncmp(data.at, "HTTP/1.1 200", 12) || !length) reject(client, "was refused a seat", data);
    if (data.size < headSize + atol(length + 15)) return 0;
    close(client->socket);
    dialect->reserved(client, (Bytes){data.at + headSize, data.size - headSize});
    return data.size;
}

static size_t takeFrame(Client *client, Bytes data) {
    const unsigned char *head = (const unsigned char *)data.at;
    if (data.size < 2) return 0;
    size_t size = head[1], start = size < 126 ? 2 : size == 126 ? 4 : 10;
    if (data.size < start) return 0;
    if (start > 2) size = 0;
    for (size_t i = 2; i < start; i++) size = size << 8 | head[i];
    if (data.size - start < size) return 0;
    Bytes payload = {data.at + start, size};
    if (head[0] == PING) sendFrame(client, PONG, payload.at, size);
    else if (head[0] != dialect->frameKind) reject(client, "got a close, or a frame of the wrong kind", data);
    else if (!dialect->converse(client, payload)) {
        if (!client->room) reject(client, "got this in place of a seat", payload);
        progressAt = readAt;
        tally.deliveries++;
        tally.bytes += start + size;
        game->hear(client, payload);
    }
    return start + size;
}

static void receive(Client *client) {
    static char buffer[1 << 20];
    size_t kept = client->unreadSize;
    if (kept > sizeof buffer / 2) fail("Client %d got a message that is too long.", client->number);
    if (kept) memcpy(buffer, client->unread, kept);
    ssize_t size = recv(client->socket, buffer + kept, sizeof buffer - kept - 1, MSG_DONTWAIT);
    if (size < 0 && errno == EAGAIN) return;
    if (size <= 0) fail("Client %d lost its connection.", client->number);
    readAt = now();
    Bytes data = {buffer, kept + size};
    buffer[data.size] = 0;
    for (size_t taken; data.size && (taken = (client->stage == OPEN ? takeFrame : takeAnswer)(client, data));)
        data = (Bytes){data.at + taken, data.size - taken};
    client->unreadSize = data.size;
    if (data.size) client->unread = memcpy(resized(client->unread, data.size), data.at, data.size);
}

void pump(double timeout) {
    // A small batch, so that reading never holds up a paced send for long.
    struct epoll_event events[32];
    int count = epoll_wait(poller, events, 32, timeout * 1000);
    for (int i = 0; i < count; i++) {
        uint64_t ticks;
        if (events[i].data.ptr) receive(events[i].data.ptr);
        else if (read(ticker, &ticks, sizeof ticks) < 0 && errno != EAGAIN) fail("timerfd: %s", strerror(errno));
    }
}

// Reads until `missing` gives 0, and fails if it stands still for too long.
void awaitAll(const char *what, long (*missing)(void)) {
    double changedAt = now();
    for (long left, before = 0; (left = missing()) > 0; before = left) {
        if (left != before) changedAt = now();
        else if (now() - changedAt > patience) fail("%ld %s never came.", left, what);
        pump(0.05);
    }
}

void awaitQuiet(double seconds) {
    double start = progressAt = now();
    do {
        pump(0.01);
        if (progressAt - start > patience) fail("The server goes on sending, though no client does.");
    } while (now() - progressAt < seconds);
}
