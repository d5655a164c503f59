/* The kernels as C functions: the search for each width of word, and the local search. */

#define BUFFER_COUNT 6

/* `buffers` are the kernel's arguments after the image, in their order. */
void pharos_search_narrow(const void *image, void *const buffers[BUFFER_COUNT], int32_t teams);
void pharos_search_wide(const void *image, void *const buffers[BUFFER_COUNT], int32_t teams);
void pharos_walk(const void *image, void *const buffers[BUFFER_COUNT], int32_t teams);
