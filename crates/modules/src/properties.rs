//! The rows for the records that `cudafor` fills with attributes. They go at the end of that module.

/// Each component has the number of its attribute, or of the first of three if it is marked `*`. One marked `+` is of kind 8.
const DEVICE: &str = "sharedMemPerBlock+8 regsPerBlock=12 warpSize=10 memPitch+11 maxThreadsPerBlock=1 maxThreadsDim*2 maxGridSize*5 \
    clockRate=13 totalConstMem+9 major=75 minor=76 deviceOverlap=15 multiProcessorCount=16 kernelExecTimeoutEnabled=17 integrated=18 \
    canMapHostMemory=19 computeMode=20 concurrentKernels=31 ECCEnabled=32 pciBusID=33 pciDeviceID=34 pciDomainID=50 tccDriver=35 \
    asyncEngineCount=40 unifiedAddressing=41 memoryClockRate=36 memoryBusWidth=37 l2CacheSize=38 maxThreadsPerMultiProcessor=39 \
    streamPrioritiesSupported=78 globalL1CacheSupported=79 localL1CacheSupported=80 sharedMemPerMultiprocessor+81 regsPerMultiprocessor=82 \
    managedMemory=83 isMultiGpuBoard=84 multiGpuBoardGroupID=85 hostNativeAtomicSupported=86 singleToDoublePrecisionPerfRatio=87 \
    pageableMemoryAccess=88 concurrentManagedAccess=89 computePreemptionSupported=90 cooperativeLaunch=95 sharedMemPerBlockOptin+97 \
    pageableMemoryAccessUsesHostPageTables=100 maxBlocksPerMultiProcessor=106 persistingL2CacheMaxSize=108 accessPolicyMaxWindowSize=109 \
    reservedSharedMemPerBlock+111";
const KERNEL: &str = "sharedSizeBytes+1 constSizeBytes+2 localSizeBytes+3 maxThreadsPerBlock=0 numRegs=4 ptxVersion=5 binaryVersion=6 \
    cacheModeCA=7 maxDynamicSharedSizeBytes=8 preferredShmemCarveout=9";

/// The type in both languages, and a function `fill_NAME` that asks `ask` of a `subject` for each component after the `first`.
fn record(name: &str, first: [&str; 2], components: &str, ask: &str, subject: &str) -> String {
    let (mut fortran, mut c, mut fill) = (first[0].to_owned(), first[1].to_owned(), String::new());
    for component in components.split_whitespace() {
        let (own, number) = component.split_once(['=', '+', '*']).expect("each has a number");
        let (count, is_wide) = (if component.contains('*') { 3 } else { 1 }, component.contains('+'));
        fortran +=
            &format!("fortran integer({})::{own}{}\n", if is_wide { 8 } else { 4 }, if count > 1 { "(3)" } else { "" });
        c += &format!("{} {own}[{count}]; ", if is_wide { "long" } else { "int" });
        fill.extend((0..count).map(|index| {
            format!("value = 0, {ask}(&value, {number} + {index}, subject), record->{own}[{index}] = value; ")
        }));
    }
    format!(
        "fortran type::{name}\n{fortran}fortran end type\nc typedef struct {{ {c}}} {name};\n\
         c static int fill_{name}({name} *record, {subject} subject) {{ int value; {fill}return {ask}(&value, 1, subject); }}\n"
    )
}

pub fn table() -> String {
    let named = ["fortran character(256)::name\nfortran integer(8)::totalGlobalMem\n", "char name[256]; long memory; "];
    [
        &record("cudaDeviceProp", named, DEVICE, "gangway_cuda_attribute", "int"),
        &record("cudaFuncAttributes", ["", ""], KERNEL, "gangway_cuda_kernel_attribute", "void *"),
        "cudaGetDeviceProperties(prop:cudaDeviceProp& dev:int) = \
         gangway_cuda_describe(prop, &((cudaDeviceProp *)prop)->memory, dev) ?: fill_cudaDeviceProp(prop, dev)\n",
        "cudaFuncGetAttributes(attr:cudaFuncAttributes& func:kernel) = fill_cudaFuncAttributes(attr, func)\n",
    ]
    .concat()
}
