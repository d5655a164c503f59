fn main() {
    pharos::run()
}
