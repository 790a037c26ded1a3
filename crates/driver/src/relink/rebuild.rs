//! Makes objects again from the IR that they carry, now that their regions' callees are at hand.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use gangway_abi::Target;
use gangway_carried::{Catalogue, Record, Supplier};
use gangway_diagnostic::Diagnostic;
use object::{Object as _, ObjectSymbol};

use super::cache::{Cache, Key};
use super::jobs;
use super::objects::{Elf, Object, unreadable};
use crate::build::Build;
use crate::compile::backend;
use crate::failure::{Failure, Result, cannot};
use crate::scratch::write;
use crate::{process, tools};

/// With these, clang reads or writes files of its own, which the cache doesn't know.
const UNCACHED_FLAGS: &[&str] = &["--coverage", "-ftest-coverage", "-fprofile", "-fplugin", "-fpass-plugin"];

pub struct Rebuilder<'a> {
    build: &'a Build<'a>,
    catalogue: &'a Catalogue,
    /// The object of each offer.
    objects: &'a [&'a Object<'a>],
    /// The offers that have each function or signature.
    givers: HashMap<&'a str, Vec<usize>>,
    cache: Option<Cache>,
}

/// What has come of compiling one object.
pub struct Rebuilt {
    /// The functions and signatures that the back end has looked for.
    pub asked: Vec<String>,
    messages: Vec<u8>,
    pub object: Result<Vec<u8>>,
}

impl Rebuilt {
    pub fn show_messages(&self) {
        process::show(&self.messages);
    }
}

impl<'a> Rebuilder<'a> {
    pub fn new(build: &'a Build, catalogue: &'a Catalogue, objects: &'a [&'a Object<'a>]) -> Rebuilder<'a> {
        let mut givers: HashMap<&str, Vec<usize>> = HashMap::new();
        for (number, offer) in catalogue.offers.iter().enumerate().filter(|(_, it)| it.supplier != Supplier::Cuda) {
            offer.functions.iter().for_each(|name| givers.entry(name).or_default().push(number));
        }
        Rebuilder { build, catalogue, objects, givers, cache: Cache::open() }
    }

    /// Whether the object of this offer lacks kernels, or could have better ones. The CPU's can make any call as they are.
    pub fn would_gain(&self, own: usize) -> bool {
        let names = &self.catalogue.offers[own].names;
        let is_offered = |name: &str| {
            let is_signature = name.starts_with('*');
            let mut moved = names.renamed.iter().chain(&names.assigned).map(|(from, _)| from).chain(&names.wrapped);
            self.givers.get(name).is_some_and(|givers| !is_signature || givers.iter().any(|&giver| giver != own))
                || moved.any(|from| from == name)
        };
        let wants = |record: &Record| record.wanted.iter().any(|name| is_offered(&name.to_string_lossy()));
        self.objects[own].records.iter().any(|record| record.incomplete || wants(record))
    }

    /// Each of these offers has one record.
    pub fn all(&self, offers: &[usize]) -> Result<Vec<Rebuilt>> {
        let kept = Vec::from_iter(offers.iter().map(|&own| self.kept(own)));
        let missed = Vec::from_iter(offers.iter().zip(&kept).filter(|(_, it)| it.is_none()).map(|(&own, _)| own));
        let catalogue = self.build.scratch.path().join("gangway.catalogue");
        if !missed.is_empty() {
            write(&catalogue, &self.catalogue.encode())?;
        }
        let mut made = jobs::map(&missed, |&own| self.compile(own, &catalogue)).into_iter();
        self.cache.iter().filter(|_| !missed.is_empty()).for_each(Cache::trim);
        kept.into_iter().map(|kept| kept.map_or_else(|| made.next().expect("each miss has a result"), Ok)).collect()
    }

    /// The hash of what an offer gives the back end.
    fn digest(&self, number: usize) -> Key {
        let (offer, object) = (&self.catalogue.offers[number], self.objects[number]);
        let is_cuda = offer.supplier == Supplier::Cuda;
        let contents = if is_cuda { object.cuda } else { object.section };
        Key::of((contents.map(|(bytes, _)| bytes), &offer.names, &offer.supplier, is_cuda.then_some(&offer.functions)))
    }

    /// The key for all but the callees, under which their names are kept. `None` if the result is not to be cached.
    fn own_key(&self, own: usize) -> Option<Key> {
        let (options, record) = (self.build.options, &self.objects[own].records[0]);
        let is_uncached = |flag: &str| UNCACHED_FLAGS.iter().any(|start| flag.starts_with(start));
        let keeps_ptx = options.keep_ptx || record.option("--keep-ptx").is_some();
        if keeps_ptx || record.code_flags.iter().any(|flag| is_uncached(&flag.to_string_lossy())) {
            return None;
        }
        let gpu_tools = has_gpu(record).then(|| [tools::libdevice().ok(), tools::ptxas().ok()]);
        let tools = [tools::backend().ok(), self.build.llvm.library().ok(), Some(self.build.llvm.clang())];
        let stamp = |path: PathBuf| path.metadata().map(|facts| (facts.len(), facts.modified().ok())).ok();
        let stamps = Vec::from_iter(tools.into_iter().chain(gpu_tools.into_iter().flatten()).map(|it| stamp(it?)));
        let offers = 0..self.catalogue.offers.len();
        let cuda = offers.filter(|&number| self.catalogue.offers[number].supplier == Supplier::Cuda);
        let link = (&self.catalogue.wrapped, self.catalogue.makes_library, options.remarks);
        Some(Key::of((stamps, link, self.digest(own), Vec::from_iter(cuda.map(|number| self.digest(number))))))
    }

    /// The key of the result, given the names that the back end looks for.
    fn full_key(&self, own_key: Key, asked: &[String]) -> Key {
        let givers = |name: &String| self.givers.get(name.as_str()).into_iter().flatten().copied();
        let used = HashSet::<usize>::from_iter(asked.iter().flat_map(givers));
        let digests = HashMap::<_, _>::from_iter(used.into_iter().map(|number| (number, self.digest(number))));
        let answers = asked.iter().map(|name| (name, Vec::from_iter(givers(name).map(|number| digests[&number]))));
        Key::of((own_key, Vec::from_iter(answers)))
    }

    fn kept(&self, own: usize) -> Option<Rebuilt> {
        let (cache, own_key) = (self.cache.as_ref()?, self.own_key(own)?);
        let asked = lines(&cache.get(own_key)?);
        let mut messages = cache.get(self.full_key(own_key, &asked))?;
        let object = messages.split_off(messages.iter().position(|&byte| byte == 0)? + 1);
        messages.pop();
        Some(Rebuilt { asked, messages, object: Ok(object) })
    }

    fn compile(&self, own: usize, catalogue: &Path) -> Result<Rebuilt> {
        let (build, old) = (self.build, self.objects[own]);
        let (record, stem) = (&old.records[0], build.scratch.path().join(format!("gangway.relinked{own}.o")));
        let (marked, lowered) = (stem.with_extension("marked.bc"), stem.with_extension("lowered.bc"));
        write(&marked, &record.bitcode().map_err(|why| unreadable(old.title, why))?)?;

        let mut command = Command::new(tools::backend()?);
        command
            .arg(marked)
            .arg("-o")
            .arg(&lowered)
            .args(&record.options)
            .args(build.options.remarks.then_some("--info"));
        command.args(record.code_flags.iter().flat_map(|flag| ["--code-flag".as_ref(), flag.as_os_str()]));
        command.arg("--catalogue").arg(catalogue).args(["--own-offer", &own.to_string()]);
        if has_gpu(record) {
            backend::add_gpu_tools(&mut command)?;
            if build.options.keep_ptx && record.option("--keep-ptx").is_none() {
                command.arg("--keep-ptx").arg(old.name().with_extension("ptx"));
            }
        }
        let output = build.runner.capture(backend::with_llvm(build, &mut command)?.stdout(Stdio::piped()))?;
        let object = backend::verdict(output.status, old.title).and_then(|()| {
            let mut command = build.clang();
            // The file of split debug info would be left in the scratch folder.
            command.arg("-Qunused-arguments").args(&record.code_flags).args(["-gno-split-dwarf", "-w", "-fno-lto"]);
            build.runner.run(command.args(["-c", "-x", "ir"]).arg(lowered).arg("-o").arg(&stem))?;
            fs::read(&stem).map_err(cannot("read", &stem))
        });
        let asked = lines(&output.stdout);
        if let (Some(cache), Some(own_key), Ok(object)) = (&self.cache, self.own_key(own), &object) {
            cache.put(self.full_key(own_key, &asked), &[&output.stderr[..], &[0], object].concat());
            cache.put(own_key, &output.stdout);
        }
        Ok(Rebuilt { asked, messages: output.stderr, object })
    }
}

fn lines(text: &[u8]) -> Vec<String> {
    String::from_utf8_lossy(text).lines().map(String::from).collect()
}

fn has_gpu(record: &Record) -> bool {
    let targets = record.option("--targets").and_then(|names| names.to_str()).unwrap_or_default();
    targets.split(',').any(|target| target == Target::Gpu.name())
}

/// Whether `new` defines all that only `old` could have given to a link, and nothing that `old` had given up.
pub fn replaces(new: &[u8], old: &Object) -> bool {
    let (Ok(new), Some(old)) = (Elf::parse(new), &old.elf) else { return false };
    let defined = |elf: &Elf| -> HashMap<Vec<u8>, bool> {
        let all = elf.symbols().filter(|it| !it.is_undefined());
        all.filter_map(|it| Some((it.name_bytes().ok()?.to_vec(), it.is_global() && !it.is_weak()))).collect()
    };
    let new = defined(&new);
    defined(old).into_iter().all(|(name, is_strong)| is_strong == new.get(&name).is_some_and(|&it| it))
}

/// For an object whose IR is not the whole of it, as another tool has added to it.
pub fn cannot_rebuild(object: &Object) -> Failure {
    Diagnostic::error(format!("`{}` has regions that call other files, and can't be compiled again", object.title))
        .note("it was joined with other objects, or changed, after it was compiled")
        .help("do the partial link with Gangway's own `-r`, or put the objects in an archive")
        .into()
}
