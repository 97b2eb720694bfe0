// The load generator's shared types. main.c lists the steps that it takes.
#pragma once
#define _GNU_SOURCE
#include <openssl/ssl.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_CLIENTS = 20000, MAX_SEATS = 400, MAX_UNDELIVERED = 256, NAME_SIZE = 64, MESSAGE_SIZE = 200 };
enum { TEXT = 0x81, BINARY = 0x82, PING = 0x89, PONG = 0x8A }; // A frame's first byte.
enum { FULL_TURN = 32767 }; // An input's `turn`, from -1 to 1, counts in steps of one part in this.

#define STARTS(message, text) ((message).size >= sizeof(text) - 1 && !memcmp((message).at, text, sizeof(text) - 1))

typedef struct { const char *at; size_t size; } Bytes;
typedef struct { int pixel; double sentAt; } Broadcast;
typedef struct Room Room;

typedef struct {
    int number, socket;
    SSL *tls;
    enum { RESERVING, UPGRADING, OPEN } stage;
    char *unread; // The start of a frame or of an HTTP answer whose end has not come.
    size_t unreadSize;
    char key[NAME_SIZE], roomName[NAME_SIZE]; // As the server names them.
    Room *room;                               // NULL until seated.
    int seat;
    long sent, relayed; // Its own messages, and how many of those have reached anybody.
    double sentAt[MAX_UNDELIVERED];
    long heard;      // Broadcasts or patches, in this step.
    uint64_t digest; // Of those patches.
    bool hasView;
    long applied;                // The number of its last input that the server has acknowledged.
    double heardAt;              // When its last update came.
    long viewTime, reportedTime; // What that update showed, and the latest that it has reported, in milliseconds.
} Client;

struct Room {
    Client *members[MAX_SEATS];
    int size;
    char head[MESSAGE_SIZE]; // What each of its broadcasts starts with.
    size_t headSize;
    Broadcast *log; // This step's broadcasts, in the order that every member must see.
    long logged, capacity;
};

// One server's wire protocol. The functions that write to `out` return the size.
typedef struct {
    const char *name;
    int frameKind;
    void (*open)(Client *);
    void (*reserved)(Client *, Bytes answer);
    void (*upgraded)(Client *);
    bool (*converse)(Client *, Bytes); // Takes what belongs to joining or to heartbeats, and says whether it did.
    int (*paint)(char *out, bool on, int x, int y);
    int (*paintedHead)(char *out, const char *roomName);
    int (*paintedTail)(char *out, bool on, int x, int y);
    int (*move)(char *out, Client *, int x, int y);
    int (*steer)(char *out, Client *, int turn);
    Bytes (*readUpdate)(Client *, Bytes); // Takes the head of an update of the state, and gives the changes that follow.
    void (*askTruth)(Client *);
    Bytes (*truthIn)(Bytes); // The JSON in the answer to that. For any other message, `at` is NULL.
} Dialect;

// What clients send, and how what comes back is checked. The last three may be NULL.
typedef struct {
    const char *name;
    bool hasState;
    void (*begin)(void);
    void (*send)(Client *);
    void (*hear)(Client *, Bytes);
    void (*drain)(void);  // Waits for what is owed. It counts toward the step.
    void (*verify)(void); // Comes after the step's clocks have stopped.
    void (*finish)(void); // Is a step of its own.
} Game;

typedef struct { double *values; long count, capacity; } Samples;

// What the current step has seen.
typedef struct {
    long deliveries, bytes;
    bool isTimed;
    double refillUntil; // Until then, a client that hears its own message sends another.
    Samples latency, lateness;
} Tally;

// main.c
extern const Dialect *dialect;
extern const Game *game;
extern int port, serverPid, idleLoopPid, roomSize;
extern double patience;
extern bool isSplit, isSecure;
_Noreturn void fail(const char *format, ...) __attribute__((format(printf, 1, 2)));
_Noreturn void reject(const Client *, const char *why, Bytes);
void *resized(void *memory, size_t size);

// link.c
extern double readAt;
void openLinks(void);
void post(Client *, const char *path);
void upgrade(Client *, const char *path);
void sendFrame(Client *, int kind, const char *payload, size_t size);
void sendText(Client *, const char *text);
void tickEvery(double seconds);
void pump(double timeout);
void awaitAll(const char *what, long (*missing)(void));
void awaitQuiet(double seconds);

// dialects.c
const Dialect *findDialect(const char *name);

// crowd.c
extern Client clients[];
extern Room rooms[];
extern int clientCount, roomCount;
void join(int count, int atOnce);
void seat(Client *);

// reynardviews.c
int reynardMove(char *out, Client *, int x, int y);
int reynardSteer(char *out, Client *, int turn);
Bytes reynardUpdate(Client *, Bytes);

// pixels.c, moves.c, arena.c
extern const Game pixels, moves, arena;

// files.c
FILE *createFile(const char *name);
void closeFile(FILE *);
void record(const char *name, Bytes message);
void flushRecords(void);

// meter.c
extern Tally tally;
double now(void);
void sample(Samples *, double value);
void startMeter(void);
void stopMeter(void);
void printMeter(void);
