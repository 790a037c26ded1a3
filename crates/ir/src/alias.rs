//! What is known of whether two accesses overlap: from the source language's rules about types, or from a pass.

use llvm_sys::core::*;
use llvm_sys::prelude::LLVMMetadataRef;

use crate::handles::debug::{child, children, text};
use crate::handles::instruction::{distinct_node, metadata_kind};
use crate::handles::value::Value;
use crate::{context, non_null};

/// The part of [`Value::alias_names`] that holds across calls and iterations.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct AliasClass(Vec<String>);

impl Value {
    /// The names from the root of the type-based alias information down to this access's own.
    pub fn alias_names(self) -> Vec<String> {
        let tag = non_null(llvm!(LLVMGetMetadata(self.0, metadata_kind("tbaa"))));
        let accessed = tag.and_then(|tag| child(llvm!(LLVMValueAsMetadata(tag)), 1));
        let mut names: Vec<String> =
            std::iter::successors(accessed, |&ty| child(ty, 1)).map(|ty| text(ty, 0)).collect();
        names.reverse();
        names
    }

    /// For an access that takes the place of `other`.
    pub fn take_alias_names(self, other: Value) {
        let kind = metadata_kind("tbaa");
        llvm!(LLVMSetMetadata(self.0, kind, LLVMGetMetadata(other.0, kind)));
    }
}

/// Promises that none of `these` accesses ever overlaps one of `those`.
pub fn set_apart(these: &[Value], those: &[Value]) {
    let scope = distinct_node(&[distinct_node(&[])]);
    add_scopes(these, "alias.scope", &[scope]);
    add_scopes(those, "noalias", &[scope]);
}

/// Promises that no access of a group ever overlaps one of another group, or one of `others`.
pub fn set_all_apart(groups: &[Vec<Value>], others: &[Value]) {
    let domain = distinct_node(&[]);
    let scopes = Vec::from_iter(groups.iter().map(|_| distinct_node(&[domain])));
    for (index, group) in groups.iter().enumerate() {
        add_scopes(group, "alias.scope", &scopes[index..=index]);
        add_scopes(group, "noalias", &[&scopes[..index], &scopes[index + 1..]].concat());
    }
    add_scopes(others, "noalias", &scopes);
}

/// Whether in some domain every scope that `access` is in is one that `other` is not.
pub(crate) fn scopes_exclude(access: Value, other: Value) -> bool {
    let (own, excluded) = (scopes_of(access, "alias.scope"), scopes_of(other, "noalias"));
    let holds_in = |domain| own.iter().all(|&scope| child(scope, 1) != domain || excluded.contains(&scope));
    own.iter().any(|&scope| holds_in(child(scope, 1)))
}

fn scopes_of(access: Value, kind: &str) -> Vec<LLVMMetadataRef> {
    let list = non_null(llvm!(LLVMGetMetadata(access.0, metadata_kind(kind))));
    list.map_or(Vec::new(), |list| children(llvm!(LLVMValueAsMetadata(list))))
}

fn add_scopes(accesses: &[Value], kind: &str, scopes: &[LLVMMetadataRef]) {
    for access in accesses.iter().filter(|_| !scopes.is_empty()) {
        let mut all = [&scopes_of(*access, kind), scopes].concat();
        let list = llvm!(LLVMMetadataAsValue(context(), LLVMMDNodeInContext2(context(), all.as_mut_ptr(), all.len())));
        llvm!(LLVMSetMetadata(access.0, metadata_kind(kind), list));
    }
}

impl AliasClass {
    pub fn of(access: Value) -> AliasClass {
        let mut names = access.alias_names();
        // Below the split between descriptors and data, flang's classes hold only within one call of one procedure.
        if names.first().is_some_and(|root| root.starts_with("Flang")) {
            names.truncate(3);
            names[0].truncate("Flang".len());
        }
        AliasClass(names)
    }

    pub fn may_overlap(&self, other: &AliasClass) -> bool {
        self.0.first() != other.0.first() || self.0.starts_with(&other.0) || other.0.starts_with(&self.0)
    }
}
