// The clocks and counts of one step.
#include "generator.h"
#include <time.h>
#include <unistd.h>

typedef struct { double elapsed, server, generator, idle; } Clocks;

Tally tally;
static Clocks started, stopped;

static double secondsOn(clockid_t clock) {
    struct timespec time;
    if (clock_gettime(clock, &time)) fail("The server has gone.");
    return time.tv_sec + time.tv_nsec / 1e9;
}

double now(void) { return secondsOn(CLOCK_MONOTONIC); }

// It counts all of the process's threads, in user and in system time.
static double cpuSecondsOf(int pid) {
    clockid_t clock;
    if (clock_getcpuclockid(pid, &clock)) fail("Process %d has gone.", pid);
    return secondsOn(clock);
}

static Clocks readClocks(void) {
    double idle, waiting;
    FILE *stat = fopen("/proc/stat", "r");
    if (!stat || fscanf(stat, "cpu %*s %*s %*s %lf %lf", &idle, &waiting) != 2) fail("Cannot read /proc/stat.");
    fclose(stat);
    idle = (idle + waiting) / sysconf(_SC_CLK_TCK) + (idleLoopPid ? cpuSecondsOf(idleLoopPid) : 0);
    return (Clocks){now(), cpuSecondsOf(serverPid), secondsOn(CLOCK_PROCESS_CPUTIME_ID), idle};
}

void sample(Samples *samples, double value) {
    if (samples->count == samples->capacity) {
        samples->capacity = 2 * samples->capacity + 4096;
        samples->values = resized(samples->values, samples->capacity * sizeof(double));
    }
    samples->values[samples->count++] = value;
}

static int ascending(const void *left, const void *right) {
    double difference = *(const double *)left - *(const double *)right;
    return (difference > 0) - (difference < 0);
}

static double percentile(Samples *samples, int percent) {
    if (!samples->count) return 0;
    qsort(samples->values, samples->count, sizeof(double), ascending);
    return samples->values[samples->count * percent / 100];
}

void startMeter(void) {
    free(tally.latency.values);
    free(tally.lateness.values);
    tally = (Tally){0};
    started = readClocks();
}

void stopMeter(void) { stopped = readClocks(); }

void printMeter(void) {
    printf("{\"elapsed\":%.9f,\"server\":%.9f,\"generator\":%.9f,\"idle\":%.9f,", stopped.elapsed - started.elapsed,
           stopped.server - started.server, stopped.generator - started.generator, stopped.idle - started.idle);
    printf("\"deliveries\":%ld,\"bytes\":%ld,\"rooms\":%d,", tally.deliveries, tally.bytes, roomCount);
    printf("\"p50\":%.9f,\"p99\":%.9f,\"lateness\":%.9f}\n", percentile(&tally.latency, 50),
           percentile(&tally.latency, 99), percentile(&tally.lateness, 99));
    fflush(stdout);
}
