// A constructor, dead arguments, function pointers, a vtable and internal statics. It needs only libc.
#![no_std]
#![no_main]

unsafe extern "C" {
    fn printf(format: *const u8, ...) -> i32;
}

static mut STARTED: i32 = 0;
static mut CALLS: i32 = 0;
static OPERATIONS: [fn(i32) -> i32; 2] = [twice, negate];

#[used]
#[unsafe(link_section = ".init_array")]
static START: extern "C" fn() = start;

extern "C" fn start() {
    unsafe { STARTED += 1 }
}

fn twice(x: i32) -> i32 {
    unsafe { CALLS += 1 };
    x * 2
}

fn negate(x: i32) -> i32 {
    -x
}

#[inline(never)]
fn scaled(_dead: &i32, by: i32, value: &i32) -> i32 {
    by * *value
}

trait Shape {
    fn area(&self) -> i32;
}

impl Shape for (i32, i32) {
    fn area(&self) -> i32 {
        self.0 * self.1
    }
}

#[inline(never)]
fn show(shape: &dyn Shape, operation: fn(i32) -> i32) {
    unsafe { printf(b"%d %d %d\n\0".as_ptr(), operation(shape.area()), STARTED, CALLS) };
}

#[unsafe(no_mangle)]
extern "C" fn main(count: i32) -> i32 {
    let [first, second] = OPERATIONS;
    show(&(scaled(&count, 3, &7), count), if count > 0 { first } else { second });
    show(&(scaled(&0, 3, &count), 5), second);
    unsafe { printf(b"done\n\0".as_ptr()) };
    0
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    loop {}
}
