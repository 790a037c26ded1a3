//! Gives a region's function one parameter for each word that its kernels are passed.

use std::collections::{HashMap, HashSet};

use gangway_facts::kernel::Size;
use gangway_facts::machine::Machine;
use gangway_ir::{Builder, Function, Type, Value};

use super::passing::{Use, add_globals, pass};
use super::reach;
use crate::base::kernels::Kernels;
use crate::base::parameter::{Parameter, word_of};
use crate::base::record::store_words;
use crate::base::region::{Asked, Region, Sharing, Variable};
use crate::canonical::localise::{Binding, replace_global};

/// The scalars in no clause whose values neither come into the region nor leave it.
pub fn private_scalars(function: Function, region: &Region) -> Vec<String> {
    let is_private = |(variable, address): &(&Variable, Value)| {
        let is_users = !variable.name.is_empty() && !variable.name.starts_with("__gangway_");
        matches!(variable.sharing, Sharing::Scalar(_)) && is_users && !address.is_used()
    };
    let private = region.variables.iter().zip(function.parameters()).filter(is_private);
    private.map(|(variable, _)| variable.name.clone()).collect()
}

/// Tells where among the words each size clause's variable is.
pub fn place_sizes(kernels: &mut Kernels, asked: Asked) {
    let in_words = |size: Option<Size>| match size? {
        Size::Variable(index) => word_of(&kernels.parameters, |each| each.capture == Some(index)).map(Size::Variable),
        constant => Some(constant),
    };
    (kernels.sizes, kernels.widths) = (asked.levels.map(in_words), asked.widths.map(in_words));
}

pub fn rewrite(
    old: Function,
    region: &Region,
    bindings: &[Binding],
    machine: &Machine,
    declared: &HashSet<String>,
    statics: &HashSet<String>,
) -> (Function, Vec<Parameter>) {
    let mut plan: Vec<(Parameter, Use)> = Vec::new();
    for (index, address) in old.parameters().into_iter().enumerate() {
        let is_size = region.sizes.iter().any(|size| matches!(size, Some(Size::Variable(at)) if *at == index));
        if address.is_used() || is_size {
            plan.extend(pass(index, address, &region.variables[index], &bindings[index], region));
        }
    }
    if machine.separate_memory {
        add_globals(old, region, declared, &mut plan);
    }
    let plan = reach::describe(old, region, machine, statics, plan);

    let mut types = vec![Type::pointer()];
    for (parameter, used) in &plan {
        let ty = if matches!(used, Use::Contents(_, false) | Use::Result(_)) { Type::i64() } else { Type::pointer() };
        types.extend(std::iter::repeat_n(ty, parameter.words()));
    }
    let name = old.name();
    old.value().named("");
    let new = old.outline(&old.blocks(), &name, &types);
    new.take_debug_info(old);
    let [entry, old_entry, ..] = new.blocks()[..] else { unreachable!("the old entry follows the new") };
    old_entry
        .instructions()
        .into_iter()
        .filter(|each| each.is_fixed_local())
        .for_each(|each| each.move_before(entry.terminator()));

    let at = Builder::before(entry.terminator());
    let mut locals = HashMap::new();
    let mut words = new.parameters().into_iter().skip(1);
    for (parameter, used) in &plan {
        let words: Vec<Value> =
            words.by_ref().take(parameter.words()).map(|word| word.named(&parameter.name)).collect();
        match used {
            Use::Contents(address, _) => {
                let size =
                    parameter.capture.and_then(|index| region.variables[index].size).expect("a value has a size");
                let local = *locals
                    .entry(*address)
                    .or_insert_with(|| new.local(Type::i64().array(size.div_ceil(8)), &parameter.name));
                store_words(&at, local.aligned(16), parameter.offset as usize / 8, &words);
                address.replace_uses(local);
            }
            Use::Address(address) => address.replace_uses(words[0]),
            Use::Piece(uses) => uses.iter().for_each(|&(user, pointer)| user.replace_operand(pointer, words[0])),
            Use::Global(global) => replace_global(new, *global, words[0]),
            Use::Result(load) => load.replace_and_erase(words[0]),
            Use::Nothing => {}
        }
    }
    old.parameters().into_iter().for_each(|unused| unused.replace_uses(Value::null()));
    old.erase();
    new.run_passes("sroa<preserve-cfg>,instsimplify,dce");
    (new, plan.into_iter().map(|(parameter, _)| parameter).collect())
}
