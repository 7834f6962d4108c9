/* Tiny LV2 plugins that report what their host does, or misbehave on request: see shims.py. */
#include <lv2/atom/util.h>
#include <lv2/core/lv2_util.h>
#include <lv2/log/log.h>
#include <lv2/options/options.h>
#include <lv2/state/state.h>
#include <lv2/urid/urid.h>
#include <lv2/worker/worker.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define EXT "http://lv2plug.in/ns/ext/"
#define IS(name) (!strcmp(self->name_, name))
#define URID(uri) self->map->map(self->map->handle, uri)
#define NOTE(...) self->used += snprintf(self->diary + self->used, 200, __VA_ARGS__)

enum { NONE, CRASH, HANG, NOT_A_NUMBER, LOUD, WORKER_CRASH, WORKER_HANG, EXIT, RECURSE, THREAD };
enum { EVENTS, GAIN, FAULT, IN, OUT };
enum { ECHO_FRAMES = 24000 };

typedef struct {
    const char *name_;
    LV2_URID_Map *map;
    LV2_Worker_Schedule *worker;
    void *ports[8];
    int longest, used, at;
    volatile int crash_now;
    float from_file, level, echo[ECHO_FRAMES];
    char path[1000], diary[1 << 16];
} Shim;

static void crash(void) { *(volatile int *)0 = 0; }
static int recurse(volatile int depth) {
    volatile char room[500];
    room[depth % 500] = 1;
    return recurse(depth + 1) + room[0];
}
static void *own_thread(void *shim) {
    while (!((Shim *)shim)->crash_now) usleep(5000);
    crash();
    return 0;
}

static LV2_Handle instantiate(const LV2_Descriptor *descriptor, double rate, const char *bundle,
                              const LV2_Feature *const *features) {
    Shim *self = calloc(1, sizeof(Shim));
    LV2_Log_Log *log = lv2_features_data(features, LV2_LOG__log);
    const LV2_Options_Option *option = lv2_features_data(features, LV2_OPTIONS__options);
    pthread_t thread;
    self->name_ = strrchr(descriptor->URI, ':') + 1;
    self->map = lv2_features_data(features, LV2_URID__map);
    self->worker = lv2_features_data(features, LV2_WORKER__schedule);
    self->from_file = self->level = 1;
    for (; option->key; option++)
        if (option->key == URID(EXT "buf-size#maxBlockLength")) self->longest = *(int *)option->value;
    puts("a plugin's chatter");
    fflush(stdout);
    if (IS("careless")) {
        free(memset(malloc(200), 0xFF, 200));
        self->level += ((float *)malloc(200))[20];
    }
    if (IS("crash-load")) crash();
    if (IS("hang-load")) for (;;) sleep(1);
    if (IS("slow-load")) sleep(1);
    if (IS("threaded")) pthread_create(&thread, 0, own_thread, self);
    if (IS("refuses")) {
        log->printf(log->handle, URID(LV2_LOG__Error), "no %s found\n", "licence");
        return 0;
    }
    return self;
}

static void connect_port(LV2_Handle shim, uint32_t port, void *data) {
    ((Shim *)shim)->ports[port] = data;
}

static void hear(Shim *self, const LV2_Atom_Object *object) {
    const LV2_Atom *key = 0, *value = 0, *bpm = 0, *speed = 0, *bar = 0, *beat = 0, *count = 0;
    lv2_atom_object_get(object, URID(EXT "patch#property"), &key, URID(EXT "patch#value"), &value,
                        URID(EXT "time#beatsPerMinute"), &bpm, URID(EXT "time#speed"), &speed,
                        URID(EXT "time#bar"), &bar, URID(EXT "time#barBeat"), &beat,
                        URID(EXT "time#beatsPerBar"), &count, 0);
    if (value && value->type == URID(LV2_ATOM__Path))
        self->worker->schedule_work(self->worker->handle, value->size, value + 1);
    else if (value && ((LV2_Atom_URID *)key)->body == URID("urn:shim#level"))
        self->level = ((LV2_Atom_Float *)value)->body;
    else if (bpm && ((LV2_Atom_Float *)speed)->body)
        NOTE("%g BPM, bar %d, beat %g of %g;", ((LV2_Atom_Float *)bpm)->body,
             (int)((LV2_Atom_Long *)bar)->body, ((LV2_Atom_Float *)beat)->body,
             ((LV2_Atom_Float *)count)->body);
}

static void run(LV2_Handle shim, uint32_t frames) {
    Shim *self = shim;
    const float *in = self->ports[IN];
    float *out = self->ports[OUT];
    float gain = *(float *)self->ports[GAIN] * self->from_file * self->level;
    int fault = *(float *)self->ports[FAULT], sounding = 0;
    if (frames < 1 || frames > self->longest || (IS("fixed") && frames != self->longest)) abort();
    for (uint32_t i = 0; i < frames; i++) {
        sounding |= in[i] != 0;
        out[i] = gain * in[i];
        if (IS("echo")) {
            out[i] += self->echo[self->at];
            self->echo[self->at] = out[i] / 2;
            self->at = (self->at + 1) % ECHO_FRAMES;
        }
    }
    LV2_ATOM_SEQUENCE_FOREACH((LV2_Atom_Sequence *)self->ports[EVENTS], event) {
        const uint8_t *midi = (const uint8_t *)(event + 1);
        if (self->used > 60000) self->used = 0;
        if (event->body.type != URID(EXT "midi#MidiEvent")) {
            hear(self, (const LV2_Atom_Object *)&event->body);
        } else if (IS("probe") || IS("drum-probe")) {
            if (midi[0] >> 4 == 9) out[event->time.frames] += gain * midi[2] / 256, sounding = 1;
            if (midi[0] >> 4 != 11) NOTE("%02x %d;", midi[0], midi[1]);
        }
    }
    if (!sounding) return;
    if (IS("fussy") && frames % 4) out[0] = NAN;
    if (fault == CRASH) crash();
    while (fault == HANG) __asm__ volatile("");
    if (fault == NOT_A_NUMBER) out[frames - 1] = NAN;
    if (fault == LOUD) for (uint32_t i = 0; i < frames; i++) out[i] = i % 2 ? 500 : -500;
    if (fault == WORKER_CRASH) self->worker->schedule_work(self->worker->handle, 6, "crash");
    if (fault == WORKER_HANG) self->worker->schedule_work(self->worker->handle, 5, "hang");
    if (fault == EXIT) exit(0);
    if (fault == RECURSE) recurse(0);
    if (fault == THREAD) self->crash_now = 1;
}

static LV2_Worker_Status work(LV2_Handle shim, LV2_Worker_Respond_Function respond,
                              LV2_Worker_Respond_Handle handle, uint32_t size, const void *path) {
    float number = 0;
    if (!strcmp(path, "crash")) crash();
    while (!strcmp(path, "hang")) sleep(1);
    FILE *file = fopen(path, "r");
    if (!file) return LV2_WORKER_ERR_UNKNOWN;
    if (fscanf(file, "%f", &number)) strcpy(((Shim *)shim)->path, path);
    fclose(file);
    return respond(handle, sizeof number, &number);
}

static LV2_Worker_Status work_response(LV2_Handle shim, uint32_t size, const void *number) {
    ((Shim *)shim)->from_file = *(const float *)number;
    return LV2_WORKER_SUCCESS;
}

static LV2_State_Status save(LV2_Handle shim, LV2_State_Store_Function store,
                             LV2_State_Handle handle, uint32_t flags,
                             const LV2_Feature *const *features) {
    Shim *self = shim;
    LV2_State_Map_Path *paths = lv2_features_data(features, LV2_STATE__mapPath);
    if (self->used)
        store(handle, URID("urn:shim#diary"), self->diary, self->used + 1, URID(LV2_ATOM__String), 3);
    if (self->path[0]) {
        char *path = paths->abstract_path(paths->handle, self->path);
        store(handle, URID("urn:shim#file"), path, strlen(path) + 1, URID(LV2_ATOM__Path), 3);
        free(path);
    }
    return LV2_STATE_SUCCESS;
}

static LV2_State_Status restore(LV2_Handle shim, LV2_State_Retrieve_Function retrieve,
                                LV2_State_Handle handle, uint32_t flags,
                                const LV2_Feature *const *features) {
    Shim *self = shim;
    LV2_Worker_Schedule *worker = lv2_features_data(features, LV2_WORKER__schedule);
    size_t size;
    uint32_t type;
    const char *text = retrieve(handle, URID("urn:shim#diary"), &size, &type, &flags);
    if (text) self->used = strlen(strcpy(self->diary, text));
    if ((text = retrieve(handle, URID("urn:shim#file"), &size, &type, &flags)))
        worker->schedule_work(worker->handle, size, text);
    return LV2_STATE_SUCCESS;
}

static const void *extension_data(const char *uri) {
    static const LV2_Worker_Interface worker = {work, work_response, 0};
    static const LV2_State_Interface state = {save, restore};
    if (!strcmp(uri, LV2_WORKER__interface)) return &worker;
    return strcmp(uri, LV2_STATE__interface) ? 0 : &state;
}

static void keep(LV2_Handle shim) {}

#define SHIM(name) {"urn:shim:" name, instantiate, connect_port, 0, run, 0, keep, extension_data}
LV2_SYMBOL_EXPORT const LV2_Descriptor *lv2_descriptor(uint32_t index) {
    static const LV2_Descriptor all[] = {
        SHIM("probe"),    SHIM("drum-probe"), SHIM("gain"),      SHIM("echo"),      SHIM("fixed"),
        SHIM("threaded"), SHIM("crash-load"), SHIM("hang-load"), SHIM("slow-load"), SHIM("refuses"),
        SHIM("careless"), SHIM("fussy"),
    };
    return index < sizeof all / sizeof *all ? &all[index] : 0;
}
