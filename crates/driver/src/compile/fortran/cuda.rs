//! Decides whether a source is CUDA Fortran, and has it translated.

use std::collections::HashMap;
use std::fs;
use std::path::PathBuf;

use gangway_diagnostic::Diagnostic;
use gangway_frontend::fortran::{Exports, Form, ModuleFile, Source};

use super::{FortranUnit, modules};
use crate::failure::Result;

impl FortranUnit<'_> {
    /// What its modules export, if it is CUDA Fortran. It is if the flags say so, or if it uses a module that is. Beside a model that
    /// offloads, it is also enough that it has such a statement.
    pub(super) fn cuda_modules(&mut self, source: &Source) -> Result<Option<HashMap<String, Exports>>> {
        let (options, mut found) = (self.build.options, HashMap::new());
        for (stem, place) in source.modules_used() {
            let name = format!("{stem}.mod");
            let own = self.module_folders().into_iter().map(|folder| folder.join(&name)).find(|file| file.is_file());
            let is_ours = own.is_none() && gangway_modules::is_public(&stem);
            let Some(file) = (if is_ours { Some(self.cuda_library()?.join(&name)) } else { own }) else { continue };
            let exports = ModuleFile::new(&fs::read(&file).unwrap_or_default()).cuda_exports().transpose();
            let exports = exports.map_err(|problem| {
                Diagnostic::error(format!("the module file `{}` {problem}", file.display())).at(place)
            })?;
            found.extend(exports.or(is_ours.then(Exports::default)).map(|exports| (stem, exports)));
        }
        let statement = source.cuda_statement();
        let is_cuda = options.models.cuda || !found.is_empty() || statement.is_some() && options.offloads();
        if let Some(place) = statement.filter(|_| !options.offloads()) {
            return Err(Diagnostic::error("this statement is CUDA Fortran")
                .at(place)
                .help("compile with -cuda, or name the file .cuf")
                .into());
        }
        is_cuda.then(|| self.cuda_library().map(|_| found)).transpose()
    }

    /// The folder of CUDA Fortran's modules, which flang then searches too.
    fn cuda_library(&mut self) -> Result<PathBuf> {
        if self.cuda.is_none() {
            let text = gangway_modules::fortran();
            let translate = || {
                let mut source = Source::read(text.as_bytes(), &mut |_, _| None, modules::SOURCE, Form::Free.into());
                source.translate_cuda(HashMap::new(), &[]);
                vec![(
                    modules::SOURCE,
                    String::from_utf8_lossy(&source.rewrite().expect("our modules are valid")).into_owned(),
                )]
            };
            self.cuda = Some(modules::cached(self.build, (&text, env!("CARGO_PKG_VERSION")), translate, &[])?);
        }
        Ok(self.cuda.clone().unwrap_or_default())
    }
}
