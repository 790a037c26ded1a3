//! Replaces the variables that can't be a marker's argument: common blocks, constants and open-ended sections.

use gangway_diagnostic::Diagnostic;
use gangway_directive::{Argument, ClauseKind, Kind, Model, Operand, Subscript, Variable, reread};

use super::read::{Outline, Unit, scopes};

/// Clauses that need only a variable's address.
const BY_ADDRESS: [ClauseKind; 4] =
    [ClauseKind::Present, ClauseKind::DevicePtr, ClauseKind::UseDevice, ClauseKind::NoCreate];

pub fn complete(outline: &mut Outline, errors: &mut Vec<Diagnostic>) {
    for site in outline.sites.iter_mut().filter(|site| site.directive.kind != Kind::Cache) {
        let scopes: Vec<&Unit> = scopes(&outline.units, site.unit).collect();
        let names_procedures = site.directive.model == Model::OpenMp && site.directive.kind == Kind::Declare;
        let is_procedure = |name: &str| {
            let is_data = scopes[0].names.symbols.get(name).is_some_and(|symbol| !symbol.external);
            !name.starts_with('/') && (!is_data || scopes[0].name == name)
        };
        site.directive.clauses.retain_mut(|clause| {
            let had_arguments = !clause.arguments.is_empty();
            for argument in std::mem::take(&mut clause.arguments) {
                let Operand::Variable(variable) = argument.operand else {
                    clause.arguments.push(argument);
                    continue;
                };
                if names_procedures && is_procedure(&variable.base) {
                    continue;
                }
                match variables(variable, clause.kind, &scopes) {
                    Ok(all) => clause
                        .arguments
                        .extend(all.into_iter().map(|each| Argument { label: None, operand: Operand::Variable(each) })),
                    Err(error) => errors.push(error.at(site.place.clone())),
                }
            }
            !had_arguments || !clause.arguments.is_empty()
        });
        // A directive that named only constants has nothing left to do.
        let is_idle = site.directive.operands().all(|(_, argument)| !matches!(argument.operand, Operand::Variable(_)));
        match reread(&site.directive.to_string()) {
            Ok(_) => site.silent |= is_idle && names_procedures,
            Err(_) if is_idle => site.silent = true,
            Err(error) => errors.push(error.at(site.place.clone())),
        }
    }
}

fn variables(mut variable: Variable, clause: ClauseKind, scopes: &[&Unit]) -> Result<Vec<Variable>, Diagnostic> {
    let base = &variable.base;
    if base.starts_with('/') {
        let block = base.trim_matches('/');
        let members = scopes.iter().find_map(|unit| unit.names.commons.get(block)).ok_or_else(|| {
            let error = Diagnostic::error(format!("the common block `{base}` is not declared here")).underline(block);
            error.help("declare it in this procedure, or name its variables")
        })?;
        // The block's own name stays, with no marker, to say that its members are mapped as one.
        let names = [base].into_iter().chain(members);
        return Ok(names.map(|name| Variable { base: name.clone(), ..variable.clone() }).collect());
    }
    // A scope that imports names may hide those of its host.
    let nearest = scopes.iter().find(|unit| unit.names.symbols.contains_key(base) || unit.names.imports);
    let symbol = nearest.and_then(|unit| unit.names.symbols.get(base)).copied().unwrap_or_default();
    if symbol.constant {
        return Ok(Vec::new());
    }
    if symbol.assumed_size && matches!(variable.subscripts.last(), None | Some(Subscript::Triplet { upper: None, .. }))
    {
        if !BY_ADDRESS.contains(&clause) {
            let error = Diagnostic::error(format!("the size of `{base}` is not known, since it has an assumed size"));
            return Err(error.underline(base).help(format!("give the last upper bound, as in `{base}(1:n)`")));
        }
        variable.subscripts.clear();
    }
    Ok(vec![variable])
}
