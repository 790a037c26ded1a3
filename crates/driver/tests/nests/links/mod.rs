//! Link lines, each of which must give the same program with `-acc` as it does with clang alone.
//!
//! Several files define the same functions, and each definition returns a number of its own. So a program's output shows
//! which ones its regions and its host code have been given, and its constructors show which members were linked.

mod lines;
mod sources;

use std::collections::BTreeMap;
use std::fs;
use std::ops::Range;
use std::path::Path;
use std::process::Command;
use std::sync::Mutex;

use libtest_mimic::Failed;

use self::lines::LINKERS;
use self::sources::Sources;
use crate::run::{Finished, run};
use crate::runner::{self, same_output};

const QUICK_BATCH: Range<u64> = 0..16;
/// So many seeds in a row share their objects.
const GROUP: u64 = 16;

/// The default range also has these: the order in which lld takes members, twice; a removed call in a library's region; a weak
/// reference before a library's; and a library's own function that the program reaches through a stub.
const RARE: [u64; 5] = [718, 827, 918, 962, 1017];

/// For each linker, the programs that ran and the links that it refused.
type Tally = BTreeMap<&'static str, [usize; 2]>;

pub fn batch() -> Result<(), Failed> {
    let (seeds, tally) = (runner::seeds("GANGWAY_LINKS", QUICK_BATCH)?, Mutex::new(Tally::new()));
    let groups = seeds.start / GROUP..seeds.end.div_ceil(GROUP);
    let rare = RARE.into_iter().filter(|_| seeds == QUICK_BATCH);
    let failed = runner::failures(groups.map(|group| (group * GROUP).max(seeds.start)).chain(rare), |first| {
        try_group(first..seeds.end.min((first / GROUP + 1) * GROUP).max(first + 1), &tally)
    });
    let tally = tally.into_inner()?;
    println!("\nseeds {seeds:?}: {} groups failed", failed.len());
    tally.iter().for_each(|(linker, [ran, refused])| println!("  {linker}: {ran} ran alike, {refused} refused alike"));
    match tally.values().map(|[ran, _]| *ran as u64).sum::<u64>() {
        _ if !failed.is_empty() => Err(format!("the groups that start at these seeds failed: {failed:?}").into()),
        ran if 2 * ran < seeds.end - seeds.start - 1 => Err("most of the links are refused".into()),
        _ => Ok(()),
    }
}

fn try_group(seeds: Range<u64>, tally: &Mutex<Tally>) -> Result<(), String> {
    let (sources, folders) = (Sources::new(seeds.start / GROUP), [(); 2].map(|()| tempfile::tempdir().unwrap()));
    let clang = gangway_driver::tools::Llvm::find().map_err(|missing| missing.problem)?.clang();
    let plain = format!("{} -w", clang.display());
    let compilers = [plain.clone(), format!("{} -acc={}", env!("CARGO_BIN_EXE_gwcc"), sources.targets().join(","))];
    let shell = |side: usize, script: &str| {
        let mut command = Command::new("sh");
        command.args(["-ec", script]).env("CC", &compilers[side]).env("PLAIN", &plain);
        run(command.current_dir(folders[side].path()))
    };
    let compile = sources.script();
    (0..2).try_for_each(|side| shell(side, &compile)?.succeeded().map(drop))?;
    for seed in seeds {
        let linker = LINKERS[seed as usize % LINKERS.len()];
        let link = format!("mkdir link{seed}\ncd link{seed}\n{}", lines::script(seed, linker));
        let ran = runner::with_source(&format!("link{seed}.sh"), &format!("{compile}{link}"), |_, _| {
            let programs = folders.each_ref().map(|folder| folder.path().join(format!("link{seed}/program")));
            compare(
                [shell(0, &link)?, shell(1, &link)?],
                programs.each_ref().map(|it| &**it),
                sources.targets(),
                link.matches("-shared").count() < 2,
            )
        })?;
        tally.lock().unwrap().entry(linker).or_default()[usize::from(!ran)] += 1;
        folders.iter().for_each(|folder| fs::remove_dir_all(folder.path().join(format!("link{seed}"))).unwrap());
    }
    Ok(())
}

/// Returns whether there was a program to run.
fn compare(
    [plain, ours]: [Finished; 2],
    programs: [&Path; 2],
    targets: &[&str],
    is_in_order: bool,
) -> Result<bool, String> {
    if !plain.status.success() {
        return ours
            .require(!ours.status.success(), &format!("clang's link has failed:\n{}", plain.stderr))
            .map(|()| false);
    }
    let start = |program: &Path, target: &str| {
        let mut finished =
            run(Command::new(program).current_dir(program.with_file_name("")).env("ACC_DEVICE_TYPE", target))?;
        // The order in which the loader starts unrelated libraries depends on what else they need.
        let mut lines = Vec::from_iter(finished.stdout.split_inclusive('\n'));
        (!is_in_order).then(|| lines.sort_unstable());
        finished.stdout = lines.concat();
        Ok::<_, String>(finished)
    };
    // A library may lack a function that it calls. That stops clang's program as it runs, and may stop our link.
    let Ok(expected) = start(programs[0], "")?.succeeded() else { return Ok(false) };
    ours.succeeded()?;
    targets
        .iter()
        .try_for_each(|target| same_output(&start(programs[1], target)?, &expected.stdout, "clang's build"))?;
    Ok(true)
}
