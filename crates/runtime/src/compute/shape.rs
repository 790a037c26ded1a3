//! How many gangs a launch gets, and of what size.

use std::sync::Mutex;

use gangway_abi::cuda::Grid;
use gangway_abi::{Demand, Kernel, Target, WARP, fit};

use crate::error::{Code, Error, Result, warn};
use crate::event::Shape;
use crate::openmp::TEAMS;
use crate::records::Place;

/// Kernels number the threads of a launch in 31 bits.
const MOST_THREADS_IN_ALL: u64 = (1 << 31) - 1;
/// Gangs that the program didn't ask for get no more scratch than this, unless one alone needs it or the device has more to spare.
const SCRATCH_BUDGET: u64 = 512 << 20;

/// `most_threads` is the largest gang that the kernel can run in, and `resident` tells how many gangs of a size run
/// at once. `spare` tells how much scratch the device could well give.
pub fn choose(
    target: Target,
    demand: &Demand,
    flags: u64,
    most_threads: u32,
    resident: impl FnOnce(u32) -> Result<u32>,
    spare: impl FnOnce() -> Result<u64>,
) -> Result<Shape> {
    if demand.gangs < 0 {
        return Err(Error::new(format!("num_gangs is {}", demand.gangs))
            .code(Code::InvalidArgument)
            .fix("ask for one gang or more"));
    }
    let (workers, lanes) = gang_size(demand, flags, most_threads);
    let (one, counts_teams) = (Shape { gangs: 1, workers, lanes }, flags & Kernel::COUNTS_TEAMS != 0);
    let gangs = match demand.gangs {
        0 if counts_teams && TEAMS.get() > 0 => TEAMS.get() as u64,
        requested if target == Target::Host && !(counts_teams && requested > 0) => 1,
        0 => {
            // A GPU starts gangs faster than threads go round a loop, so it gets one for each share of the work.
            let few =
                target != Target::Gpu || flags & Kernel::FEW_GANGS != 0 || demand.iterations.contains(&Demand::UNKNOWN);
            let most = if few { resident(one.threads())?.into() } else { u64::MAX };
            let (wanted, each) = (useful_gangs(demand, one).min(most), scratch_per_gang(demand, one));
            if wanted.saturating_mul(each) <= SCRATCH_BUDGET {
                wanted
            } else {
                wanted.min(SCRATCH_BUDGET.max(spare()?) / each)
            }
        }
        requested => requested as u64,
    };
    Ok(Shape { gangs: gangs.clamp(1, MOST_THREADS_IN_ALL / u64::from(one.threads())) as u32, ..one })
}

/// Only a GPU can have more blocks than a shape can count, and it goes by the grid.
pub fn of_grid(Grid { blocks, threads, .. }: Grid) -> Shape {
    Shape { gangs: blocks.into_iter().fold(1, u32::saturating_mul), workers: 1, lanes: threads.iter().product() }
}

/// The standard lets a launch have fewer gangs than `num_gangs` says, but code outside its loops can tell.
#[cold]
pub fn warn_of_fewer_gangs(place: Place, gangs: u64) {
    static WARNED: Mutex<Vec<Place>> = Mutex::new(Vec::new());
    let mut warned = crate::lock(&WARNED);
    if !warned.contains(&place) {
        warned.push(place);
        warn(&format!("warning: the region {place} asks for more gangs than a launch can have, and gets {gangs}"));
    }
}

fn gang_size(demand: &Demand, flags: u64, most_threads: u32) -> (u32, u32) {
    let worker_barriers = flags & Kernel::WORKER_BARRIERS != 0;
    let (workers, lanes) = fit(demand.workers, demand.lanes, worker_barriers);
    if workers * lanes <= most_threads {
        return (workers, lanes);
    }
    // Fitting rounds up to whole warps at most, so it stays within a limit of whole warps.
    let most = (most_threads / WARP).max(1) * WARP;
    let lanes = lanes.min(most);
    fit(workers.min(most / lanes).into(), lanes.into(), worker_barriers)
}

/// How many gangs, workers and threads one gang has: the order of the arrays in [`Demand`].
fn members(shape: Shape) -> [u64; 3] {
    [1, shape.workers.into(), shape.threads().into()]
}

/// The number at which every iteration has someone to itself.
fn useful_gangs(demand: &Demand, shape: Shape) -> u64 {
    demand.iterations.iter().zip(members(shape)).map(|(count, members)| count.div_ceil(members)).fold(1, u64::max)
}

pub fn scratch_per_gang(demand: &Demand, shape: Shape) -> u64 {
    demand
        .scratch
        .iter()
        .zip(members(shape))
        .map(|(bytes, members)| bytes.saturating_mul(members))
        .fold(0, u64::saturating_add)
}

#[cfg(test)]
mod tests {
    use super::*;

    const RESIDENT: u32 = 100;

    fn loops(iterations: [u64; 3]) -> Demand {
        Demand { workers: 4, lanes: 32, iterations, ..Demand::default() }
    }

    fn gangs(target: Target, demand: Demand, flags: u64) -> u32 {
        choose(target, &demand, flags, 1024, |_| Ok(RESIDENT), || Ok(0)).unwrap().gangs
    }

    #[test]
    fn a_gpu_gets_a_gang_for_each_share_of_the_longest_loop() {
        assert_eq!(gangs(Target::Gpu, loops([0, 0, 0]), 0), 1);
        assert_eq!(gangs(Target::Gpu, loops([0, 0, 128_001]), 0), 1001);
        assert_eq!(gangs(Target::Gpu, loops([7, 41, 129]), 0), 11);
        assert_eq!(gangs(Target::Gpu, loops([0, 0, 1 << 40]), 0), (1 << 24) - 1);
    }

    #[test]
    fn some_launches_get_only_what_runs_at_once() {
        assert_eq!(gangs(Target::Gpu, loops([Demand::UNKNOWN, 0, 0]), 0), RESIDENT);
        assert_eq!(gangs(Target::Gpu, loops([5000, 0, 0]), Kernel::FEW_GANGS), RESIDENT);
        assert_eq!(gangs(Target::Multicore, loops([5000, 0, 0]), 0), RESIDENT);
        assert_eq!(gangs(Target::Check, loops([3, 0, 0]), 0), 3);
    }

    #[test]
    fn scratch_limits_only_gangs_that_were_not_asked_for() {
        let demand = Demand { scratch: [0, 0, 1 << 20], ..loops([5000, 0, 0]) };
        assert_eq!(gangs(Target::Gpu, demand, 0), 4);
        assert_eq!(choose(Target::Gpu, &demand, 0, 1024, |_| Ok(RESIDENT), || Ok(2 << 30)).unwrap().gangs, 16);
        assert_eq!(gangs(Target::Multicore, Demand { gangs: 777, ..demand }, 0), 777);
        assert_eq!(gangs(Target::Host, Demand { gangs: 777, ..demand }, 0), 1);
        assert!(choose(Target::Gpu, &Demand { gangs: -1, ..demand }, 0, 1024, |_| Ok(1), || Ok(0)).is_err());
    }

    #[test]
    fn gangs_shrink_to_what_the_function_allows() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let demand = Demand { workers: random.i64(0..80), lanes: 1 << random.u32(0..11), ..Demand::default() };
            let most = random.u32(32..=1024);
            let (workers, lanes) = gang_size(&demand, 0, most);
            assert!(workers * lanes <= most, "{demand:?} gave {workers} x {lanes} for {most}");
            assert_eq!(fit(workers.into(), lanes.into(), false), (workers, lanes));
        }
    }
}
