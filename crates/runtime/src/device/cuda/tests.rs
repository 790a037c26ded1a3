use std::time::{Duration, Instant};

use gangway_abi::{Image, Kernel};

use super::mock::{self, machine, mix};
use super::*;
use crate::settings::GpuSettings;
use crate::testing::{assert_fails, get, kernel, site};
use crate::timer::Reading;

const MIB: usize = 1 << 20;
const ONE: Queue = Queue::Async(1);
const TWO: Queue = Queue::Async(2);

/// It counts every launch as close behind the last, and has earned three copying threads.
fn gpu_with(driver: Driver, gpu: GpuSettings) -> Gpu {
    let mut gpu = Gpu::new(Box::leak(Box::new(driver)), 0, &Settings { gpu, ..Settings::default() }).unwrap();
    gpu.batching.longest_gap = u64::MAX;
    if let Some(staging) = &gpu.staging {
        let mut budget = lock(&staging.budget);
        (budget.copied, budget.most_threads) = (usize::MAX, Some(3));
    }
    gpu
}

fn gpu() -> Gpu {
    gpu_with(mock::driver(true), GpuSettings::default())
}

fn block(gpu: &Gpu, size: usize) -> usize {
    gpu.allocate(size, 0, Text::new(c"block")).unwrap().unwrap()
}

fn span(bytes: &mut [u8]) -> Span {
    Span::new(bytes.as_mut_ptr() as usize, bytes.len())
}

fn noise(random: &mut fastrand::Rng, size: usize) -> Vec<u8> {
    let mut pattern = vec![0; 4099];
    random.fill(&mut pattern);
    pattern.repeat(size / pattern.len() + 1)[..size].to_vec()
}

/// Launches kernels on a word of device memory, and works out what it must come to.
struct Series<'a> {
    gpu: &'a Gpu,
    queue: Queue,
    address: usize,
    expected: usize,
    launches: usize,
    codes: [Code; 3],
    random: fastrand::Rng,
}

impl Series<'_> {
    fn new(gpu: &Gpu, queue: Queue) -> Series<'_> {
        extern "C" fn unused(_: *const u64, _: u32, _: u32) {}
        let (ptx, cuda_objects, cache) = (c"".as_ptr(), std::ptr::null(), Default::default());
        let image = Some(&*Box::leak(Box::new(Image { ptx, cuda_objects, cuda_object_count: 0, cache })));
        let codes = [10, 20, 30].map(|line: usize| {
            let (name, site, cache) = (line as *const _, site(line as u64), Default::default());
            Code {
                kernel: Box::leak(Box::new(Kernel { name, site, cache, ..*kernel(unused, 0) })),
                image,
                binaries: &[],
                constants: &[],
            }
        });
        let (address, random) = (block(gpu, 8), fastrand::Rng::with_seed(1));
        Series { gpu, queue, address, expected: 0, launches: 0, codes, random }
    }

    fn launch_with(&mut self, gangs: u32) {
        let (code, value) = (self.codes[self.random.usize(..3)], self.random.usize(..2));
        let (shape, words) = (Shape { gangs, workers: 1, lanes: 32 }, [self.address as u64, value as u64]);
        self.gpu
            .launch(
                &Launch {
                    code,
                    shape,
                    words: &words,
                    untranslated: &[],
                    is_awaited: self.queue == Queue::Sync,
                    grid: None,
                },
                self.queue,
            )
            .unwrap();
        self.expected = mix(self.expected, value + code.kernel.name as usize + gangs as usize);
        self.launches += 1;
    }

    fn launch(&mut self, count: usize) {
        for _ in 0..count {
            let gangs = self.random.u32(1..3);
            self.launch_with(gangs);
        }
    }

    /// Goes on until some launch has not reached the driver.
    fn leave_some_held(&mut self) {
        self.launch(100);
        while machine().kernels == self.launches {
            self.launch(1);
        }
    }

    fn check(&self) {
        self.gpu.finish(self.queue).unwrap();
        assert_eq!(get(self.address, 0), self.expected);
    }
}

#[test]
fn a_long_run_that_never_repeats_goes_in_graphs() {
    let gpu = gpu();
    let mut series = Series::new(&gpu, ONE);
    series.launch(5000);
    series.check();
    assert!(machine().single_launches < 2500);
}

#[test]
fn a_timer_holds_just_its_own_work_and_nobody_waits_for_it() {
    let gpu = gpu();
    let mut series = Series::new(&gpu, ONE);
    for round in 0..20 {
        series.leave_some_held();
        let mut launch = |count| {
            series.launch(count);
            Ok(())
        };
        let timers = [1, 200].map(|count| (count as u64, gpu.time(ONE, &mut || launch(count)).unwrap()));
        assert!(timers.iter().all(|(_, timer)| timer.read() == Reading::Unfinished));
        assert_eq!(machine().synchronisations, round);
        series.check();
        for (count, timer) in timers {
            let Reading::Took(interval) = timer.read() else { panic!("the queue has finished") };
            assert_eq!(interval.end - interval.start, count * mock::STEP_TIME);
        }
    }
    assert!(machine().events.len() < 10, "events are reused");
}

#[test]
fn some_launches_are_never_held() {
    let off = GpuSettings { batching: Some(false), ..GpuSettings::default() };
    let (mut slow, lent, exited) = (gpu(), gpu(), gpu());
    slow.batching.longest_gap = 0;
    lent.cuda_stream(ONE).unwrap();
    exited.finish_at_exit().unwrap();
    let (old, off) = (gpu_with(mock::driver(false), GpuSettings::default()), gpu_with(mock::driver(true), off));
    let mut shared = mock::driver(true);
    shared.was_loaded = true;
    let shared = gpu_with(shared, GpuSettings::default());
    let exposed = gpu();
    exposed.share_with_others().unwrap();
    let cases = [slow, lent, exited, old, off, shared, exposed].map(|gpu| (gpu, ONE, 1));
    for (gpu, queue, gangs) in cases.into_iter().chain([(gpu(), Queue::Sync, 1), (gpu(), ONE, 1000)]) {
        let mut series = Series::new(&gpu, queue);
        for launches in 1..300 {
            series.launch_with(gangs);
            assert_eq!(machine().single_launches, launches);
        }
        series.check();
    }
}

#[test]
fn a_queue_moves_to_the_programs_stream_after_its_earlier_work() {
    let gpu = gpu();
    let (mut series, theirs) = (Series::new(&gpu, ONE), gpu.cuda_stream(TWO).unwrap());
    series.leave_some_held();
    gpu.set_cuda_stream(ONE, theirs).unwrap();
    assert_eq!(machine().kernels, series.launches);
    assert_eq!(gpu.cuda_stream(ONE).unwrap(), theirs);
    assert_eq!(crate::host::load_pointer(gpu.handles(ONE).stream), theirs);
    series.launch(100);
    assert_eq!(machine().kernels, series.launches);
    series.check();
}

#[test]
fn whatever_touches_the_queue_or_waits_sends_what_is_held() {
    let touches: [fn(&Gpu, usize) -> Result; 11] = [
        |gpu, spare| gpu.upload(spare, span(&mut [0; 8]), ONE),
        |gpu, spare| gpu.download(span(&mut [0; 8]), spare, ONE),
        |gpu, spare| gpu.copy(spare, Span::new(spare + 8, 8), ONE),
        |gpu, spare| gpu.zero(Span::new(spare, 8), ONE),
        |gpu, spare| gpu.free(spare, Users::Any),
        |gpu, _| gpu.join(TWO, ONE),
        |gpu, spare| gpu.zero(Span::new(spare, 8), TWO).and_then(|()| gpu.join(ONE, TWO)),
        |gpu, spare| gpu.zero(Span::new(spare, 8), TWO).and_then(|()| gpu.finish(TWO)),
        |gpu, _| gpu.is_finished(ONE).map(drop),
        |gpu, _| gpu.cuda_stream(ONE).map(drop),
        |gpu, _| gpu.finish_at_exit(),
    ];
    for (index, touch) in touches.into_iter().enumerate() {
        let gpu = gpu();
        let (mut series, spare) = (Series::new(&gpu, ONE), block(&gpu, 16));
        series.leave_some_held();
        touch(&gpu, spare).unwrap();
        assert_eq!(machine().kernels, series.launches, "case {index}");
        series.check();
    }
}

#[test]
fn held_launches_start_though_the_host_never_calls_again() {
    let gpu = gpu();
    let mut series = Series::new(&gpu, ONE);
    // The pauses catch the watcher before, as and after it goes to sleep.
    for pause in (0..40).map(|step| Duration::from_micros(step * 100)) {
        series.leave_some_held();
        let began = Instant::now();
        while machine().kernels < series.launches {
            assert!(began.elapsed() < Duration::from_secs(20));
            std::thread::sleep(Duration::from_micros(20));
        }
        std::thread::sleep(pause);
    }
    series.check();
}

#[test]
fn held_launches_start_while_the_host_launches_on_another_queue() {
    let gpu = gpu();
    let (mut left, mut other) = (Series::new(&gpu, ONE), Series::new(&gpu, TWO));
    left.leave_some_held();
    let began = Instant::now();
    while machine().kernels < left.launches + other.launches {
        assert!(began.elapsed() < Duration::from_secs(20));
        other.launch_with(1000);
    }
    left.check();
}

#[test]
fn threads_keep_their_order_on_shared_and_separate_queues() {
    let gpu = &gpu();
    std::thread::scope(|scope| {
        for queue in [ONE, ONE, TWO] {
            scope.spawn(move || {
                let mut series = Series::new(gpu, queue);
                for length in 0..150 {
                    series.launch(length);
                    if length % 2 == 0 {
                        series.launch_with(1000);
                    }
                    let mut word = [0; 8];
                    gpu.download(span(&mut word), series.address, queue).unwrap();
                    gpu.finish(queue).unwrap();
                    assert_eq!(usize::from_ne_bytes(word), series.expected);
                }
            });
        }
    });
}

#[test]
fn a_refused_graph_is_launched_singly() {
    let gpu = gpu();
    let mut series = Series::new(&gpu, ONE);
    machine().refuses_updates = true;
    series.launch(1000);
    series.check();
}

#[test]
fn a_fault_in_a_batch_names_its_kernel() {
    let gpu = gpu();
    let (mut series, mut wild) = (Series::new(&gpu, ONE), Series::new(&gpu, ONE));
    series.codes = [series.codes[0]; 3];
    (wild.codes, wild.address) = ([wild.codes[2]; 3], 0);
    series.leave_some_held();
    wild.launch(1);
    series.launch(50);
    assert_fails(gpu.finish(ONE), &["a kernel failed", "test.c:30"]);
}

/// Launches a kernel of this line on `address`, where null makes it fault.
fn launch_at(gpu: &Gpu, queue: Queue, line: u64, address: usize, untranslated: &[Text]) {
    let code = Series::new(gpu, queue).codes[0];
    let kernel = Box::leak(Box::new(Kernel { site: site(line), cache: Default::default(), ..*code.kernel }));
    let (shape, words) = (Shape { gangs: 1, workers: 1, lanes: 32 }, [address as u64, 0]);
    gpu.launch(
        &Launch {
            code: Code { kernel, ..code },
            shape,
            words: &words,
            untranslated,
            is_awaited: queue == Queue::Sync,
            grid: None,
        },
        queue,
    )
    .unwrap();
}

/// The message for the fault that waiting meets, and the lines that it names.
fn blamed(gpu: &Gpu, queue: Queue) -> (String, Vec<u64>) {
    let message = gpu.finish(queue).unwrap_err().to_string();
    let lines = message.split("in the kernel at test.c:").skip(1).map(|rest| rest.split(' ').next().unwrap().parse());
    let lines = lines.map(std::result::Result::unwrap).collect();
    (message, lines)
}

#[test]
fn kernels_that_are_known_to_have_ended_are_not_blamed() {
    let gpu = gpu();
    let good = block(&gpu, 8);
    launch_at(&gpu, Queue::Sync, 10, good, &[]);
    gpu.finish(Queue::Sync).unwrap();
    launch_at(&gpu, ONE, 20, good, &[]);
    gpu.join(TWO, ONE).unwrap();
    gpu.finish(TWO).unwrap();
    // Two versions of one kernel.
    launch_at(&gpu, ONE, 30, good, &[]);
    launch_at(&gpu, ONE, 30, 0, &[]);
    let (message, lines) = blamed(&gpu, ONE);
    assert_eq!(lines, [30]);
    assert!(["-acc=check", "-gpu=lineinfo", "compute-sanitizer"].iter().all(|way| message.contains(way)), "{message}");
    assert!(!message.contains("SYNCHRONOUS"), "{message}");
}

#[test]
fn many_suspects_are_counted_and_the_likeliest_comes_first() {
    let gpu = gpu();
    let good = block(&gpu, 8);
    (1..=20).for_each(|line| launch_at(&gpu, ONE, line, good, &[]));
    launch_at(&gpu, TWO, 50, 0, &[Text::new(c"wild")]);
    let (message, lines) = blamed(&gpu, TWO);
    assert_eq!(lines, Vec::from_iter([50].into_iter().chain(1..=11)));
    for part in ["21 kernels were under way", "the pointer wild", "one of 9 more", "NV_ACC_SYNCHRONOUS=1"] {
        assert!(message.contains(part), "{message}");
    }
}

#[test]
fn a_fault_with_no_kernel_of_ours_says_so() {
    assert_fails(gpu().check(Status(700), "cuMemAlloc"), &["no OpenACC kernel was under way"]);
}

fn round_trips(gpu: &Gpu, queue: Queue, seed: u64) {
    let (device, mut random) = (block(gpu, 16 * MIB), fastrand::Rng::with_seed(seed));
    for size in [1, 4096, 4097, 2 * MIB - 1, 2 * MIB, 2 * MIB + 1, 5 * MIB + 77, 15 * MIB + 4093] {
        let (skew, device) = (random.usize(..64), device + random.usize(..64));
        let mut host = noise(&mut random, size + 128);
        let original = host.clone();
        gpu.zero(Span::new(device, size + 1), queue).unwrap();
        gpu.upload(device, span(&mut host[skew..skew + size]), queue).unwrap();
        host[skew..skew + size].fill(0);
        gpu.download(span(&mut host[skew..skew + size]), device, queue).unwrap();
        gpu.finish(queue).unwrap();
        assert!(host == original && get(device + size, 0) & 255 == 0, "{size} bytes");
    }
}

#[test]
fn copies_of_odd_sizes_keep_their_place_on_the_queue() {
    for queue in [Queue::Sync, ONE] {
        round_trips(&gpu(), queue, 1);
        // Four small uploads, and two downloads that are too large for a mailbox.
        assert_eq!(machine().ordinary_copies, 6);
    }
}

#[test]
fn threads_copy_at_once_on_two_gpus() {
    let gpus = [gpu(), gpu()];
    std::thread::scope(|scope| {
        for (seed, queue) in [Queue::Sync, Queue::Sync, ONE].into_iter().enumerate() {
            gpus.iter().for_each(|gpu| _ = scope.spawn(move || round_trips(gpu, queue, seed as u64)));
        }
    });
}

#[test]
fn copies_go_straight_to_the_driver_without_buffers() {
    let refused = gpu();
    machine().refuses_pinning = true;
    round_trips(&refused, ONE, 1);
    round_trips(&gpu_with(mock::driver(true), GpuSettings { staging: Some(false), ..GpuSettings::default() }), ONE, 1);
    assert_eq!(machine().pinned, []);
}

#[test]
fn pinned_memory_is_not_staged() {
    let gpu = gpu();
    let (host, device) = (gpu.driver.pin(4 * MIB).unwrap(), block(&gpu, 4 * MIB));
    gpu.upload(device, Span::new(host, 4 * MIB), ONE).unwrap();
    gpu.download(Span::new(host, 8), device, ONE).unwrap();
    let machine = machine();
    assert_eq!((machine.pinned.len(), machine.synchronisations), (2, 0));
}

#[test]
fn an_upload_that_fits_the_buffers_waits_for_no_queue() {
    let gpu = gpu();
    let (mut series, mut host) = (Series::new(&gpu, ONE), noise(&mut fastrand::Rng::with_seed(1), 6 * MIB));
    series.launch(1);
    let blocks = [ONE, ONE, TWO].map(|queue| {
        let device = block(&gpu, host.len());
        gpu.upload(device, span(&mut host), queue).unwrap();
        device
    });
    gpu.finish(TWO).unwrap();
    assert_eq!(get(series.address, 0), 0);
    series.check();
    assert!(blocks.into_iter().all(|device| crate::host::equals(Span::new(device, host.len()), &host)));
}

#[test]
fn a_small_download_and_the_end_of_its_directive_wait_once() {
    let gpu = gpu();
    let mut series = Series::new(&gpu, Queue::Sync);
    series.launch(1);
    gpu.download(span(&mut [0; 8]), series.address, Queue::Sync).unwrap();
    series.check();
    let machine = machine();
    assert_eq!((machine.ordinary_copies, machine.synchronisations), (0, 1));
}

#[test]
fn kept_memory_is_given_back_when_an_allocation_or_a_launch_needs_it() {
    let gpu = gpu();
    let mut series = Series::new(&gpu, ONE);
    let keep = |series: &mut Series| {
        series.launch(1);
        let free = machine().free_bytes();
        gpu.free(block(&gpu, 6 * MIB), Users::Any).unwrap();
        assert_eq!(machine().free_bytes(), free - 6 * MIB);
    };
    keep(&mut series);
    gpu.free(block(&gpu, mock::MEMORY - 2 * MIB), Users::Only(TWO)).unwrap();
    keep(&mut series);
    machine().launch_bytes = mock::MEMORY - 2 * MIB;
    series.launch(1);
    series.check();
}
