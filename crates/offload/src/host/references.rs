//! Keeps an object's undefined symbols in the order that they would have without `-acc`.
//!
//! lld takes members from archives in that order, which is that of their first mention, and two members may define one symbol.
//! A region's calls move to the end of the object, so its callees are mentioned where it stood.

use gangway_idioms::host_libraries::is_hosts;
use gangway_ir::{Builder, Function, Linkage, Value};

use super::construct::Construct;

pub fn mention_callees(construct: &Construct) {
    let is_users = |callee: &Function| {
        let name = callee.name();
        !callee.is_defined()
            && callee.linkage() == Linkage::LLVMExternalLinkage
            && !name.contains(['$', '"'])
            && !is_hosts(&name)
    };
    let code = construct.extent.iter().flat_map(|block| block.instructions());
    let names = code.filter_map(Value::callee).filter(is_users).map(Function::name);
    let text = String::from_iter(names.map(|name| format!(".globl \"{name}\"\n")));
    (!text.is_empty()).then(|| Builder::before(construct.begin).assembly(&text));
}
