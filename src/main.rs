#[global_allocator]
static ALLOCATOR: pharos::Allocator = pharos::Allocator;

fn main() {
    pharos::run()
}
