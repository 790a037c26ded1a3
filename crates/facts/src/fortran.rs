//! The user's words for the parts of flang's runtime that a device lacks.

const ON_HOST: &str = "move it out of the compute region";
const STANDARD_UNITS: &str = "a kernel can only write to the standard units and to strings";

/// The starts of some functions' names, what the user wrote, and what to do instead. The first row that fits counts.
#[rustfmt::skip]
const REFUSALS: &[(&str, &str, &str)] = &[
    ("ioBeginOpen", "`open`, as it has no files", STANDARD_UNITS),
    ("ioBeginClose", "`close`, as it has no files", STANDARD_UNITS),
    ("ioBeginInquire ioInquire", "`inquire`, as it has no files", STANDARD_UNITS),
    ("ioBeginRewind ioBeginBackspace ioBeginEndfile ioBeginWait", "a statement that moves through a file", STANDARD_UNITS),
    ("ioBeginUnformatted", "unformatted input or output, as it has no files", STANDARD_UNITS),
    ("ioBeginExternalListInput ioBeginExternalFormattedInput ioInput", "`read`", "read the values before the region"),
    ("ioBeginInternalListInput ioBeginInternalFormattedInput", "`read`", "read the values before the region"),
    ("ioOutputNamelist", "namelist output", "write the variables in a list"),
    ("ioEnableHandlers ioGetIoMsg", "`iostat=`, `iomsg=` or `err=`, as its output is written only later", "remove the specifier"),
    ("ioSet", "this specifier of a `write`", "remove the specifier"),
    ("io", "this input or output", STANDARD_UNITS),
    ("RandomSeed RandomInit", "`random_seed` or `random_init`, which set the host's generator", ON_HOST),
    ("CpuTime Etime", "`cpu_time`, as it keeps no account of a thread's time", "use `system_clock`"),
    ("DateAndTime", "`date_and_time`, as it has no calendar", ON_HOST),
    ("ArgumentCount GetCommand GetEnv", "an inquiry about the command or its environment, which are the host's", ON_HOST),
    ("ExecuteCommandLine", "`execute_command_line`, as it has no operating system", ON_HOST),
    ("Pause", "`pause`", ON_HOST),
    ("Finalize", "this statement, which calls a final procedure", ON_HOST),
    ("", "this statement with these types", "write it as a loop, or move it out of the compute region"),
];

/// What can't be run, and the advice.
pub fn refusal(function: &str) -> (&'static str, &'static str) {
    let name = function.trim_start_matches("_FortranA");
    let row = REFUSALS.iter().find(|row| row.0.split(' ').any(|start| name.starts_with(start)));
    row.map(|row| (row.1, row.2)).expect("the last row fits every name")
}
