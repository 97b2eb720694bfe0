// Sockets, and just enough of HTTP and WebSocket.
#include "generator.h"
#include <errno.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <sys/timerfd.h>
#include <unistd.h>

double readAt; // When the bytes now being handled were read.
static double progressAt; // The same for the last message of the game.
static int poller, ticker;
static SSL_CTX *tlsContext;
static struct { Client *client; char bytes[6 + 125]; size_t size; } rest; // The second half of a split frame.

static void watch(int descriptor, Client *client) {
    struct epoll_event event = {.events = EPOLLIN, .data.ptr = client};
    if (epoll_ctl(poller, EPOLL_CTL_ADD, descriptor, &event)) fail("epoll: %s", strerror(errno));
}

void openLinks(void) {
    poller = epoll_create1(0);
    ticker = timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK);
    watch(ticker, NULL);
    signal(SIGPIPE, SIG_IGN);
    tlsContext = SSL_CTX_new(TLS_client_method());
    // One system call for a record, where it would take two.
    SSL_CTX_set_read_ahead(tlsContext, 1);
}

// Wakes `pump` that often, since epoll's own timeout counts whole milliseconds. Zero stops it.
void tickEvery(double seconds) {
    struct timespec gap = {seconds, (seconds - (long)seconds) * 1e9 + (seconds > 0)};
    if (timerfd_settime(ticker, 0, &(struct itimerspec){gap, gap}, NULL)) fail("timerfd: %s", strerror(errno));
}

static void sendAll(Client *client, const char *data, size_t size) {
    if ((isSecure ? SSL_write(client->tls, data, size) : send(client->socket, data, size, 0)) != (ssize_t)size)
        fail("Client %d could not send: the server has closed its connection, or stopped reading.", client->number);
}

static void sendRest(void) {
    if (rest.client) sendAll(rest.client, rest.bytes, rest.size);
    rest.client = NULL;
}

static void request(Client *client, const char *method, const char *path, const char *rest) {
    struct sockaddr_in address = {AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}, {0}};
    client->socket = socket(AF_INET, SOCK_STREAM, 0);
    if (client->socket < 0 || connect(client->socket, (struct sockaddr *)&address, sizeof address))
        fail("Client %d could not connect: %s", client->number, strerror(errno));
    setsockopt(client->socket, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    if (isSecure) {
        SSL_free(client->tls);
        SSL_set_fd(client->tls = SSL_new(tlsContext), client->socket);
        if (SSL_connect(client->tls) != 1) fail("Client %d failed its TLS handshake.", client->number);
    }
    fcntl(client->socket, F_SETFL, O_NONBLOCK);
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
    sendRest();
    // The second half follows at the generator's next wake-up, so that the server reads each on its own.
    size_t first = isSplit && client->room && kind != PONG ? (6 + size) / 2 : 6 + size;
    sendAll(client, frame, first);
    if (first < 6 + size) {
        rest.client = client;
        memcpy(rest.bytes, frame + first, rest.size = 6 + size - first);
    }
}

void sendText(Client *client, const char *text) { sendFrame(client, TEXT, text, strlen(text)); }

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
    else if (head[0] != dialect->frameKind && !(head[0] == BINARY && game->hasState))
        reject(client, "got a close, or a frame of the wrong kind", data);
    else if (!dialect->converse(client, payload)) {
        if (!client->room) reject(client, "got this in place of a seat", payload);
        progressAt = readAt;
        tally.deliveries++;
        tally.bytes += start + size;
        game->hear(client, payload);
    }
    return start + size;
}

// Like `recv`. Under TLS it takes every record that has been read, since epoll does not know of those.
static ssize_t readSome(Client *client, char *buffer, size_t size) {
    if (!isSecure) return recv(client->socket, buffer, size, 0);
    int total = 0, count;
    while ((count = SSL_read(client->tls, buffer + total, size - total)) > 0) {
        total += count;
        if (!SSL_has_pending(client->tls)) break;
    }
    if (total || SSL_get_error(client->tls, count) != SSL_ERROR_WANT_READ) return total;
    errno = EAGAIN;
    return -1;
}

static void receive(Client *client) {
    static char buffer[1 << 20];
    size_t kept = client->unreadSize;
    if (kept > sizeof buffer / 2) fail("Client %d got a message that is too long.", client->number);
    if (kept) memcpy(buffer, client->unread, kept);
    ssize_t size = readSome(client, buffer + kept, sizeof buffer - kept - 1);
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
    int count = epoll_wait(poller, events, 32, rest.client && !tally.isTimed ? 0 : timeout * 1000);
    sendRest();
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
