/* An OpenCL driver that goes wrong on request. It is PoCL with some entries replaced, and lists two
 * GPUs. The first has the fault. The second is sound, but waits until there is a file `go`. Beside a
 * hang it would be taken for one too, so once that has begun, it only dawdles.
 *
 *   FAULT   crash, abort, exit, hang or error; or, in every launch, idle, garbage or miscompile
 *   STAGE   load or list, in a copy named faulty.so; open, build, allocate, write, launch, read, release
 *   AFTER   how many launches on the real problem go well first; unset, the first call goes wrong
 *
 * It makes a file `struck` when it first goes wrong.
 */
#define _GNU_SOURCE
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_icd.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* No self-test has more work-items. */
#define TESTING_ITEMS 128

static cl_icd_dispatch pocl;
static cl_platform_id platform;
static bool is_faulty;
static atomic_int real_launches;

static bool is(const char *variable, const char *value) {
    return getenv(variable) && strcmp(getenv(variable), value) == 0;
}

static bool strikes(const char *fault) {
    if (!is_faulty || !is("FAULT", fault))
        return false;
    close(open("struck", O_CREAT, 0600));
    return true;
}

/* Returns whether the call is to fail. */
static bool pass(const char *stage) {
    if (!is("STAGE", stage) || (getenv("AFTER") && real_launches <= atoi(getenv("AFTER"))))
        return false;
    if (strikes("crash")) {
        signal(SIGSEGV, SIG_DFL);
        raise(SIGSEGV);
    }
    if (strikes("abort"))
        abort();
    if (strikes("exit"))
        _exit(0);
    while (strikes("hang") && access("resume", F_OK) != 0)
        usleep(20000);
    return strikes("error");
}

static void pass_in_faulty_copy(const char *stage) {
    Dl_info own;
    is_faulty = dladdr(&pocl, &own) && strstr(own.dli_fname, "faulty.so");
    pass(stage);
}

static cl_int answer(const void *value, size_t length, size_t room, void *place, size_t *told) {
    if (place && room < length)
        return CL_INVALID_VALUE;
    if (place)
        memcpy(place, value, length);
    if (told)
        *told = length;
    return CL_SUCCESS;
}

cl_int clGetPlatformInfo(cl_platform_id id, cl_platform_info name, size_t room, void *place,
                         size_t *told) {
    return name == CL_PLATFORM_NAME ? answer("Acme", sizeof "Acme", room, place, told)
                                    : pocl.clGetPlatformInfo(id, name, room, place, told);
}

static cl_int describe(cl_device_id id, cl_device_info name, size_t room, void *place, size_t *told) {
    const cl_device_type gpu = CL_DEVICE_TYPE_GPU;
    cl_device_id first;
    pocl.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &first, NULL);
    /* So the two share no build. */
    const char *version = id == first ? "faulty" : "sound";
    if (name == CL_DRIVER_VERSION)
        return answer(version, strlen(version) + 1, room, place, told);
    return name == CL_DEVICE_TYPE ? answer(&gpu, sizeof gpu, room, place, told)
                                  : pocl.clGetDeviceInfo(id, name, room, place, told);
}

static cl_context open_device(const cl_context_properties *properties, cl_uint count,
                              const cl_device_id *ids,
                              void (*notify)(const char *, const void *, size_t, void *),
                              void *data, cl_int *status) {
    cl_device_id first;
    pocl.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &first, NULL);
    is_faulty = ids[0] == first;
    while (!is_faulty && access(is("FAULT", "hang") ? "struck" : "go", F_OK) != 0)
        usleep(20000);
    return pocl.clCreateContext(properties, pass("open") ? 0 : count, ids, notify, data, status);
}

static cl_int build(cl_program program, cl_uint count, const cl_device_id *ids, const char *options,
                    void (*notify)(cl_program, void *), void *data) {
    return pass("build") ? CL_BUILD_PROGRAM_FAILURE
                         : pocl.clBuildProgram(program, count, ids, options, notify, data);
}

/* The faulty compiler takes one bit for its neighbour. */
static cl_program read_source(cl_context context, cl_uint count, const char **texts,
                              const size_t *lengths, cl_int *status) {
    const char *error = "#undef clz\n#define clz(bits) __builtin_clz((bits) == 4 ? 8 : (bits))\n";
    if (!strikes("miscompile"))
        return pocl.clCreateProgramWithSource(context, count, texts, lengths, status);
    return pocl.clCreateProgramWithSource(context, 2, (const char *[]){error, texts[0]},
                                          (size_t[]){strlen(error), lengths[0]}, status);
}

static cl_mem allocate(cl_context context, cl_mem_flags flags, size_t size, void *host,
                       cl_int *status) {
    return pocl.clCreateBuffer(context, flags, pass("allocate") ? 0 : size, host, status);
}

static cl_int write_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset,
                           size_t size, const void *bytes, cl_uint waits, const cl_event *events,
                           cl_event *event) {
    return pass("write") ? CL_OUT_OF_RESOURCES
                         : pocl.clEnqueueWriteBuffer(queue, buffer, blocks, offset, size, bytes,
                                                     waits, events, event);
}

static cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                     const size_t *offset, const size_t *items, const size_t *group, cl_uint waits,
                     const cl_event *events, cl_event *event) {
    for (int naps = 0; !is_faulty && naps < 100 && access("go", F_OK) != 0; naps++)
        usleep(20000);
    real_launches += items[0] > TESTING_ITEMS;
    if (strikes("idle"))
        return pocl.clEnqueueMarkerWithWaitList(queue, waits, events, event);
    return pass("launch") ? CL_OUT_OF_RESOURCES
                          : pocl.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, items,
                                                        group, waits, events, event);
}

static cl_int read_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset,
                          size_t size, void *bytes, cl_uint waits, const cl_event *events,
                          cl_event *event) {
    cl_int status =
        pocl.clEnqueueReadBuffer(queue, buffer, blocks, offset, size, bytes, waits, events, event);
    for (size_t at = strikes("garbage") ? 0 : size; at < size; at++)
        ((unsigned char *)bytes)[at] = (unsigned char)rand();
    return pass("read") ? CL_OUT_OF_RESOURCES : status;
}

static cl_int release(cl_mem buffer) {
    pass("release");
    return pocl.clReleaseMemObject(buffer);
}

__attribute__((constructor)) static void load(void) { pass_in_faulty_copy("load"); }

static void wrap_pocl(void) {
    setenv("POCL_DEVICES", "pthread pthread", true);
    srand((unsigned)getpid());
    void *(*find)(const char *) = dlsym(dlopen("libpocl.so.2", RTLD_NOW), "clGetExtensionFunctionAddress");
    ((clIcdGetPlatformIDsKHR_fn)find("clIcdGetPlatformIDsKHR"))(1, &platform, NULL);
    /* Every object of a driver begins with a pointer to its entries. */
    cl_icd_dispatch *entries = *(cl_icd_dispatch **)platform;
    size_t before = (size_t)entries % (size_t)getpagesize();
    mprotect((char *)entries - before, before + sizeof pocl, PROT_READ | PROT_WRITE);
    pocl = *entries;
    entries->clGetPlatformInfo = clGetPlatformInfo;
    entries->clGetDeviceInfo = describe;
    entries->clCreateContext = open_device;
    entries->clCreateProgramWithSource = read_source;
    entries->clBuildProgram = build;
    entries->clCreateBuffer = allocate;
    entries->clEnqueueWriteBuffer = write_buffer;
    entries->clEnqueueNDRangeKernel = launch;
    entries->clEnqueueReadBuffer = read_buffer;
    entries->clReleaseMemObject = release;
}

static cl_int list_platforms(cl_uint room, cl_platform_id *platforms, cl_uint *count) {
    pass_in_faulty_copy("list");
    if (!platform)
        wrap_pocl();
    if (platforms && room > 0)
        platforms[0] = platform;
    if (count)
        *count = 1;
    return CL_SUCCESS;
}

void *clGetExtensionFunctionAddress(const char *name) {
    return strcmp(name, "clIcdGetPlatformIDsKHR") == 0 ? (void *)list_platforms : NULL;
}
