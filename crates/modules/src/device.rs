//! The modules for device code. The middle end's `support/cuda.c` defines their procedures.

use crate::table::number;

const ALL: &str = "i4 i8 r4 r8";
const GENERATORS: &str = "xorwow philox";

/// Generic names, the types that they are for, the name in C if it differs, the result, and the dummies. `T` is the type. A dummy
/// is passed by value unless `&` follows it. `L` is a condition, which may be a logical or an integer.
type Row = (&'static str, &'static str, &'static str, &'static str, &'static str);

const IMPLICIT: &[Row] = &[
    ("syncthreads threadfence pipelinecommit", "i4", "", "", ""),
    ("threadfence_block threadfence_system", "i4", "threadfence", "", ""),
    ("syncthreads_and syncthreads_or syncthreads_count ballot anythread allthreads", "i4", "", "i4", "L"),
    ("ballot_sync any_sync all_sync", "i4", "", "i4", "i4 L"),
    ("activemask", "i4", "", "i4", ""),
    ("syncwarp pipelinewaitprior", "i4", "", "", "i4"),
    ("__shfl __shfl_up __shfl_down __shfl_xor", ALL, "", "T", "T i4"),
    ("__shfl __shfl_up __shfl_down __shfl_xor", ALL, "_within", "T", "T i4 i4"),
    ("__shfl_sync __shfl_up_sync __shfl_down_sync __shfl_xor_sync", ALL, "", "T", "i4 T i4"),
    ("__shfl_sync __shfl_up_sync __shfl_down_sync __shfl_xor_sync", ALL, "_within", "T", "i4 T i4 i4"),
    ("atomicadd atomicsub atomicmax atomicmin atomicexch", ALL, "", "T", "T& T"),
    ("atomicand atomicor atomicxor", "i4 i8", "", "T", "T& T"),
    ("atomicinc atomicdec", "i4", "", "T", "T& T"),
    ("atomiccas", ALL, "", "T", "T& T T"),
    ("__ldca __ldcv", ALL, "", "T", "T&"),
    ("__ldcg __ldcs __ldlu __ldg", ALL, "__ldca", "T", "T&"),
    ("__stwb __stwt", ALL, "", "", "T& T"),
    ("__stcg __stcs", ALL, "__stwb", "", "T& T"),
    ("pipelinememcpyasync", ALL, "", "", "T& T&"),
    ("__popc __clz __ffs", "i4 i8", "", "i4", "T"),
    ("__brev", "i4 i8", "", "T", "T"),
    ("__mulhi __umulhi", "i4", "", "T", "T T"),
    ("__fdividef __powf", "r4", "", "T", "T T"),
    ("__expf __logf __sinf __cosf", "r4", "", "T", "T"),
    ("rsqrt", "r4 r8", "", "T", "T"),
    ("rsqrtf", "r4", "rsqrt", "T", "T"),
    ("sincos", "r4 r8", "", "", "T T& T&"),
];

const GROUPS: &[Row] = &[
    ("this_thread_block", "i4", "", "thread_group", ""),
    ("this_grid", "i4", "", "grid_group", ""),
    ("this_warp", "i4", "", "coalesced_group", ""),
    ("syncthreads", "i4", "sync_block", "", "thread_group&"),
    ("syncthreads", "i4", "sync_grid", "", "grid_group&"),
    ("syncthreads", "i4", "sync_warp", "", "coalesced_group&"),
];

const RANDOM: &[Row] = &[
    ("curand_init", GENERATORS, "", "", "i8 i8 i8 T&"),
    ("curand_init", GENERATORS, "_narrow", "", "i4 i4 i4 T&"),
    ("curand", GENERATORS, "", "i4", "T&"),
    ("curand_uniform curand_normal", GENERATORS, "", "r4", "T&"),
    ("curand_uniform_double curand_normal_double", GENERATORS, "", "r8", "T&"),
    ("curand_log_normal", GENERATORS, "", "r4", "T& r4 r4"),
    ("curand_log_normal_double", GENERATORS, "", "r8", "T& r8 r8"),
];

/// The names that device code has with no `use` statement.
pub fn implicit_names() -> Vec<String> {
    IMPLICIT.iter().flat_map(|row| row.0.split(' ')).chain(["warpsize"]).map(String::from).collect()
}

fn declared(code: &str) -> String {
    let derived = match code {
        "L" => return "logical(4)".into(),
        "xorwow" => "curandStateXORWOW",
        "philox" => "curandStatePhilox4_32_10",
        other => other,
    };
    number(code).map_or(format!("type({derived})"), |it| it.0.into())
}

fn interfaces(rows: &[Row]) -> String {
    let mut text = String::new();
    for (row, &(names, types, other, result, dummies)) in rows.iter().enumerate() {
        let conditions = if dummies.contains('L') { &["L", "i4"][..] } else { &["L"] };
        for (name, ty, condition) in names
            .split(' ')
            .flat_map(|name| types.split(' ').flat_map(move |ty| conditions.iter().map(move |it| (name, ty, it))))
        {
            let symbol = if other.is_empty() || other.starts_with('_') && !other.starts_with("__") {
                format!("{name}{other}")
            } else {
                other.into()
            };
            let (own, kind) = (
                format!("gangway_{name}_{row}_{ty}_{condition}"),
                if result.is_empty() { "subroutine" } else { "function" },
            );
            let dummies = dummies.replace('T', ty).replace('L', condition);
            let list =
                Vec::from_iter((0..dummies.split_whitespace().count()).map(|index| format!("x{index}"))).join(",");
            text += &format!(
                "interface {name}\n{kind} {own}({list}) bind(c,name=\"__gangway_cuf_{symbol}_{ty}\")\nimport\n"
            );
            for (index, dummy) in dummies.split_whitespace().enumerate() {
                text += &format!(
                    "{}{}::x{index}\n",
                    declared(dummy.trim_end_matches('&')),
                    if dummy.ends_with('&') { "" } else { ",value" }
                );
            }
            text.extend((!result.is_empty()).then(|| format!("{}::{own}\n", declared(&result.replace('T', ty)))));
            text += &format!("end {kind}\nend interface\n");
        }
    }
    text
}

pub fn fortran() -> String {
    let record = |name: &str, components: &str| format!("type,bind(c)::{name}\n{components}\nend type\n");
    let groups =
        ["thread_group", "grid_group", "coalesced_group"].map(|name| record(name, "integer(4)::size,rank")).concat();
    let states = [("curandStateXORWOW", 6), ("curandStatePhilox4_32_10", 8)]
        .map(|(name, words)| record(name, &format!("integer(8)::words({words})")));
    [
        format!("module gangway_cudadevice\ninteger(4),parameter::warpsize=32\n{}", interfaces(IMPLICIT)),
        format!("module gangway_groups\nuse gangway_cudadevice,only:syncthreads\n{groups}{}", interfaces(GROUPS)),
        format!("module gangway_curand_device\n{}{}", states.concat(), interfaces(RANDOM)),
    ]
    .map(|module| module + "end module\n")
    .concat()
}
