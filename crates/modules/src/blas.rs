//! The rows for the routines of BLAS, each of which has several forms.
//!
//! `cublasSgemm_v2` takes a handle and gives a status. `cublas_v2` also has it as `cublasSgemm`. In `cublas` that name takes what
//! BLAS does, and so does `sgemm`, which calls the program's own BLAS unless its arrays are device data.

use crate::table::number;

/// The types that each is for, its name, and its dummies. In a name `#` is the type's letter and `%` that of its real part. A dummy
/// is an integer unless it is marked: `T` is an array of the type and `t` a scalar, `R` and `r` are the same for its real part,
/// and `=` is the result. The last marks are for letters.
const ROUTINES: &[(&str, &str, &str)] = &[
    ("SDCZ", "I#amax", "n x:T incx result:=i4"),
    ("SDCZ", "I#amin", "n x:T incx result:=i4"),
    ("SD", "#asum", "n x:T incx result:=R"),
    ("CZ", "%#asum", "n x:T incx result:=R"),
    ("SD", "#nrm2", "n x:T incx result:=R"),
    ("CZ", "%#nrm2", "n x:T incx result:=R"),
    ("SD", "#dot", "n x:T incx y:T incy result:=T"),
    ("CZ", "#dotc", "n x:T incx y:T incy result:=T"),
    ("CZ", "#dotu", "n x:T incx y:T incy result:=T"),
    ("SDCZ", "#axpy", "n alpha:t x:T incx y:T incy"),
    ("SDCZ", "#copy", "n x:T incx y:T incy"),
    ("SDCZ", "#swap", "n x:T incx y:T incy"),
    ("SDCZ", "#scal", "n alpha:t x:T incx"),
    ("CZ", "#%scal", "n alpha:r x:T incx"),
    ("SD", "#rot", "n x:T incx y:T incy c:t s:t"),
    ("SDCZ", "#gemv", "trans:op m n alpha:t a:T lda x:T incx beta:t y:T incy"),
    ("SDCZ", "#gbmv", "trans:op m n kl ku alpha:t a:T lda x:T incx beta:t y:T incy"),
    ("SD", "#ger", "m n alpha:t x:T incx y:T incy a:T lda"),
    ("CZ", "#gerc", "m n alpha:t x:T incx y:T incy a:T lda"),
    ("CZ", "#geru", "m n alpha:t x:T incx y:T incy a:T lda"),
    ("SD", "#symv", "uplo:fill n alpha:t a:T lda x:T incx beta:t y:T incy"),
    ("CZ", "#hemv", "uplo:fill n alpha:t a:T lda x:T incx beta:t y:T incy"),
    ("SD", "#sbmv", "uplo:fill n k alpha:t a:T lda x:T incx beta:t y:T incy"),
    ("SD", "#spmv", "uplo:fill n alpha:t a:T x:T incx beta:t y:T incy"),
    ("SD", "#syr", "uplo:fill n alpha:t x:T incx a:T lda"),
    ("CZ", "#her", "uplo:fill n alpha:r x:T incx a:T lda"),
    ("SD", "#syr2", "uplo:fill n alpha:t x:T incx y:T incy a:T lda"),
    ("CZ", "#her2", "uplo:fill n alpha:t x:T incx y:T incy a:T lda"),
    ("SDCZ", "#trmv", "uplo:fill trans:op diag:unit n a:T lda x:T incx"),
    ("SDCZ", "#trsv", "uplo:fill trans:op diag:unit n a:T lda x:T incx"),
    ("SDCZ", "#tbsv", "uplo:fill trans:op diag:unit n k a:T lda x:T incx"),
    ("SDCZ", "#gemm", "transa:op transb:op m n k alpha:t a:T lda b:T ldb beta:t c:T ldc"),
    ("SDCZ", "#symm", "side:hand uplo:fill m n alpha:t a:T lda b:T ldb beta:t c:T ldc"),
    ("CZ", "#hemm", "side:hand uplo:fill m n alpha:t a:T lda b:T ldb beta:t c:T ldc"),
    ("SDCZ", "#syrk", "uplo:fill trans:op n k alpha:t a:T lda beta:t c:T ldc"),
    ("CZ", "#herk", "uplo:fill trans:op n k alpha:r a:T lda beta:r c:T ldc"),
    ("SDCZ", "#syr2k", "uplo:fill trans:op n k alpha:t a:T lda b:T ldb beta:t c:T ldc"),
    ("CZ", "#her2k", "uplo:fill trans:op n k alpha:t a:T lda b:T ldb beta:r c:T ldc"),
    ("SDCZ", "#trsm", "side:hand uplo:fill transa:op diag:unit m n alpha:t a:T lda b:T ldb"),
];

/// Those that only cuBLAS has, and that always take a handle. `P` is an array of addresses, and `I` one of integers.
const EXTENSIONS: &[(&str, &str)] = &[
    ("#geam", "transa transb m n alpha:t a:T lda beta:t b:T ldb c:T ldc"),
    ("#dgmm", "mode m n a:T lda x:T incx c:T ldc"),
    ("#gemmBatched", "transa transb m n k alpha:t aarray:P lda barray:P ldb beta:t carray:P ldc batchcount"),
    (
        "#gemmStridedBatched",
        "transa transb m n k alpha:t a:T lda stridea:long b:T ldb strideb:long beta:t c:T ldc stridec:long batchcount",
    ),
    ("#trsmBatched", "side uplo trans diag m n alpha:t a:P lda b:P ldb batchcount"),
    ("#getrfBatched", "n aarray:P lda ipvt:P info:I batchcount"),
    ("#getriBatched", "n aarray:P lda ipvt:P carray:P ldc info:I batchcount"),
    ("#getrsBatched", "trans n nrhs aarray:P lda ipvt:P barray:P ldb info:I batchcount"),
    ("#matinvBatched", "n aarray:P lda ainv:P lda_inv info:I batchcount"),
];

const LETTERS: [&str; 4] = ["op", "fill", "unit", "hand"];

struct Routine {
    name: String,
    /// Each has its name, its mark, and its type in a form that takes a handle.
    dummies: Vec<(&'static str, &'static str, &'static str)>,
}

impl Routine {
    fn new(letter: char, pattern: &str, dummies: &'static str) -> Routine {
        let (own, real, real_letter) = match letter {
            'S' => ("r4", "r4", "S"),
            'D' => ("r8", "r8", "D"),
            'C' => ("c4", "r4", "S"),
            _ => ("c8", "r8", "D"),
        };
        let name = pattern.replace('#', &letter.to_string()).replace('%', real_letter);
        let name = [&name[..1], &name[1..2].to_lowercase(), &name[2..]].concat();
        let dummy = |text: &'static str| {
            let (name, mark) = text.split_once(':').unwrap_or((text, "int"));
            let ty = match mark.trim_start_matches('=') {
                "T" | "t" => own,
                "R" | "r" => real,
                "P" => "data",
                "I" => "i4",
                other => {
                    if LETTERS.contains(&other) {
                        "int"
                    } else {
                        other
                    }
                }
            };
            (name, mark, ty)
        };
        Routine { name, dummies: dummies.split(' ').map(dummy).collect() }
    }

    /// The row whose name ends in `suffix`, and calls the function whose name ends in `callee`.
    fn with_handle(&self, suffix: &str, callee: &str) -> String {
        let list =
            |each: fn(&str, &str) -> String| String::from_iter(self.dummies.iter().map(|(name, _, ty)| each(name, ty)));
        let (dummies, names) = (list(|name, ty| format!(" {name}:{ty}")), list(|name, _| format!(", {name}")));
        let types = list(|_, ty| format!(", {}", if matches!(ty, "int" | "long") { ty } else { "void *" }));
        let (function, scalar) =
            (format!("cublas{}{callee}", self.name), self.dummies.iter().find(|it| it.1.starts_with(['t', 'r', '='])));
        let call = format!("{function}(h{names})");
        let call = scalar.map_or(call.clone(), |scalar| format!("WITH_SCALARS(h, {}, {call})", scalar.0));
        format!("c int {function}(void *{types});\ncublas{}{suffix}(h:cublasHandle{dummies}) = {call}\n", self.name)
    }

    /// `arrays` follows the type of each array.
    fn as_blas(&self, name: &str, arrays: &str) -> String {
        let (mut dummies, mut arguments, mut result) = (Vec::new(), String::new(), None);
        for &(name, mark, ty) in &self.dummies {
            if mark.starts_with('=') {
                (result, arguments) = (Some(ty), arguments + ", &result");
            } else if LETTERS.contains(&mark) {
                dummies.push(format!("{name}:text"));
                arguments += &format!(", {mark}({name})");
            } else {
                dummies.push(format!("{name}:{ty}{}", if mark == "T" { arrays } else { "" }));
                arguments += &format!(", {name}");
            }
        }
        let call = format!("blas_status(cublas{}_v2(blas_handle(){arguments}), \"{name}\")", self.name);
        let call =
            result.and_then(number).map_or(call.clone(), |(_, ty)| format!("({{ {ty} result = 0; {call}; result; }})"));
        format!("{name}({}) -> {} = {call}\n", dummies.join(" "), result.unwrap_or("none"))
    }

    /// The generic name of BLAS, which has the program's own routine first.
    fn generic(&self) -> String {
        let name = self.name.to_lowercase();
        let (results, dummies): (Vec<_>, Vec<_>) = self.dummies.iter().partition(|it| it.1.starts_with('='));
        let result = results.first().and_then(|it: &&(_, _, &str)| number(it.2));
        let (kind, list) = (
            if result.is_some() { "function" } else { "subroutine" },
            Vec::from_iter(dummies.iter().map(|it| it.0)).join(","),
        );
        let mut lines =
            vec![format!("interface {name}"), format!("{} {kind} {name}({list})", result.map_or("", |it| it.0))];
        for (own, mark, ty) in dummies {
            lines.push(match number(ty) {
                _ if LETTERS.contains(mark) => format!("character(*)::{own}"),
                Some((ty, _)) if *mark == "T" => format!("{ty}::{own}(*)\nfortran !dir$ ignore_tkr(r) {own}"),
                other => format!("{}::{own}", other.map_or("integer", |it| it.0)),
            });
        }
        lines.extend([format!("end {kind}"), format!("procedure cublas{}_device", self.name), "end interface".into()]);
        let own = self.as_blas(&format!("cublas{}_device", self.name), "@");
        own + &String::from_iter(lines.iter().map(|line| format!("fortran {}\n", line.trim_start())))
    }
}

pub fn table() -> String {
    let each = |letters: &'static str, pattern: &'static str, dummies| {
        letters.chars().map(move |letter| Routine::new(letter, pattern, dummies))
    };
    let routines =
        Vec::from_iter(ROUTINES.iter().flat_map(|&(letters, pattern, dummies)| each(letters, pattern, dummies)));
    let extensions = EXTENSIONS.iter().flat_map(|&(pattern, dummies)| each("SDCZ", pattern, dummies));
    let all = |write: &dyn Fn(&Routine) -> String| String::from_iter(routines.iter().map(write));
    [
        extensions.map(|it| it.with_handle("", "")).collect(),
        all(&|it| it.with_handle("_v2", "_v2")),
        "module cublas_v2 cublas_common\n".into(),
        all(&|it| it.with_handle("", "_v2")),
        "module cublas cublas_common\n".into(),
        all(&|it| it.as_blas(&format!("cublas{}", it.name), "") + &it.generic()),
    ]
    .concat()
}
