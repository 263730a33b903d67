extern "C" {
    fn note(value: i64);
}

fn tell(value: i64) {
    unsafe { note(value) }
}

#[derive(Clone, Copy)]
struct Job {
    length: u32,
    urgency: u8,
}

fn delay(job: Job, now: u64) -> u64 {
    let weight = u64::from(job.urgency) + 1;
    let finish = now + u64::from(job.length);
    finish * weight
}

#[inline(never)]
fn schedule(jobs: &[Job], start: u64, deadline: u64) -> u64 {
    let mut now = start;
    let mut cost = 0;
    let mut late = 0u32;
    for &job in jobs {
        let own = delay(job, now);
        now += u64::from(job.length);
        if now > deadline {
            let over = now - deadline;
            late += 1;
            tell(over as i64);
        }
        cost += own;
        tell(cost as i64);
    }
    let cost = cost + u64::from(late) * 100;
    tell(i64::from(late));
    cost
}

fn main() {
    let job = |length, urgency| Job { length, urgency };
    let jobs = std::hint::black_box([job(5, 2), job(9, 0), job(4, 7), job(11, 1)]);
    let (start, deadline) = std::hint::black_box((3, 18));
    tell(schedule(std::hint::black_box(&jobs), start, deadline) as i64);
}
