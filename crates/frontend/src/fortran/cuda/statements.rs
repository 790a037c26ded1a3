//! Puts plain Fortran in the place of each executable statement.

use super::code::{Designator, all_designators, chevrons, keyword, list, quoted};
use super::expressions::Site;
use super::names::{Memory, Name};
use crate::fortran::statement::{Class, after, classify, construct_name, group, name};

impl Site<'_> {
    /// A line that starts with `!$acc` is a directive.
    pub fn statement(&mut self, text: &str) -> Vec<String> {
        let (own_name, rest) = construct_name(text);
        let head = if own_name.is_empty() { String::new() } else { format!("{own_name}:") };
        let class = classify(rest, true);
        if class != Class::Assignment {
            for word in ["if", "elseif", "dowhile", "selectcase", "where", "elsewhere", "forall"] {
                let Some((test, action)) = rest.strip_prefix(word).and_then(group) else { continue };
                let start = format!("{head}{word}({})", self.value(test));
                let is_statement = matches!(word, "if" | "where" | "forall")
                    && !["", "then"].contains(&action)
                    && !action.starts_with(|it: char| it.is_ascii_digit());
                return match &if is_statement { self.action(action) } else { vec![action.into()] }[..] {
                    [one] if !one.starts_with("if(") || one == action => vec![start + one],
                    several => [&[start + "then"], several, &["end if".into()]].concat(),
                };
            }
        }
        match class {
            Class::Open(..) if let Some((pairs, "")) = rest.strip_prefix("associate").and_then(group) => {
                let mut pair = |text: &str| {
                    text.split_once("=>")
                        .map_or(text.into(), |(own, target)| format!("{own}=>{}", self.reference(target)))
                };
                vec![format!("{head}associate({})", Vec::from_iter(list(pairs).into_iter().map(&mut pair)).join(","))]
            }
            Class::Open(..) if let Some((start, bounds)) = rest.split_once('=').filter(|_| rest.starts_with("do")) => {
                vec![format!("{head}{start}={}", self.value(bounds))]
            }
            Class::Open(..) | Class::Branch | Class::Close => vec![text.into()],
            _ => self.action(text),
        }
    }

    /// A reduction of a device array runs there, before the statement.
    fn action(&mut self, text: &str) -> Vec<String> {
        let has_implied_loop =
            text.contains(",(") && after(text, "print write").is_some() || text.contains('[') || text.contains("(/");
        self.hoisted = (!has_implied_loop).then(Vec::new);
        let lines = self.plain_action(text);
        let Some(hoisted) = self.hoisted.take().filter(|it| !it.is_empty()) else { return lines };
        let (declarations, reductions): (Vec<String>, Vec<String>) = hoisted.into_iter().unzip();
        let start = ["call gangway_cuda_wait()".into(), "!$acc kernels".into()];
        [
            &["block".into()],
            &declarations[..],
            &start,
            &reductions,
            &["!$acc end kernels".into()],
            &lines,
            &["end block".into()],
        ]
        .concat()
    }

    fn plain_action(&mut self, text: &str) -> Vec<String> {
        if classify(text, true) == Class::Assignment {
            let (target, rest) = Designator::read(text).unwrap_or((Designator { parts: Vec::new() }, ""));
            let left = &text[..text.len() - rest.len()];
            return match (rest.strip_prefix("=>"), rest.strip_prefix('=')) {
                (Some(value), _) => vec![format!("{}=>{}", self.reference(left), self.reference(value))],
                (_, Some(value)) => self.assignment(&target, left, value),
                _ => vec![text.into()],
            };
        }
        if let Some(rest) = text.strip_prefix("call") {
            return self.call_statement(rest);
        } else if let Some((items, "")) = text.strip_prefix("allocate").and_then(group).filter(|_| !self.is_on_device) {
            return self.allocation(items);
        } else if let Some(items) = text.strip_prefix("read") {
            if let Some(item) = all_designators(items).iter().find(|it| {
                self.memory(it) == Memory::Device
                    && self.addresses.is_empty()
                    && list(items).iter().any(|own| own.ends_with(*it))
            }) {
                self.refuse(
                    format!("`{item}` is device data, which `read` can't reach"),
                    "read into a host variable, and assign that",
                );
            }
        } else if let Some(rest) = after(text, "print write stop errorstop") {
            return vec![text[..text.len() - rest.len()].to_owned() + &self.value(rest)];
        }
        vec![if self.is_on_device { super::device::indices(self.scopes, self.scope, text) } else { text.into() }]
    }

    fn assignment(&mut self, target: &Designator, left: &str, value: &str) -> Vec<String> {
        let data = |it: &Designator| self.scopes.data(self.scope, it).filter(|_| !self.is_on_device);
        let (own, source) = (
            data(target),
            Designator::whole(value).filter(|it| data(it).is_some_and(|it| it.variable.memory == Memory::Device)),
        );
        let is_whole = own.as_ref().is_some_and(|it| {
            it.variable.has("allocatable") && it.holder + 1 == target.parts.len() && target.is_bare()
        });
        let (memory, title, left) =
            (own.map_or(Memory::Host, |it| it.variable.memory), quoted(&target.title()), self.reference(left));
        let mut lines = vec![match source {
            _ if memory == Memory::Device && is_whole => {
                let value = self.reference(value);
                format!("call gangway_cuda_assign_whole({left},{value},{title}{})", self.lower_bounds(&value))
            }
            _ if memory == Memory::Device => {
                format!("call gangway_cuda_assign({left},{},{title})", self.reference(value))
            }
            // If the two don't conform, the left one may be allocated anew.
            Some(source) => format!(
                "if(gangway_cuda_try_assign({left},{},{})==0){left}={}",
                self.reference(value),
                quoted(&source.title()),
                self.value(value)
            ),
            None => format!("{left}={}", self.value(value)),
        }];
        let moved = memory.number().filter(|_| is_whole && memory != Memory::Device);
        lines.extend(
            moved.map(|memory| format!("if(gangway_cuda_adopt({left},{memory}_4,{title},1_4,0_4)/=0)continue")),
        );
        lines
    }

    /// The argument that tells the runtime the bounds of a whole array. It is a scalar if the rank, and so they, are not known.
    fn lower_bounds(&self, value: &str) -> String {
        match Designator::whole(value)
            .filter(Designator::is_bare)
            .map(|it| self.scopes.data(self.scope, &it)?.variable.rank)
        {
            None | Some(Some(0)) => String::new(),
            Some(Some(_)) => format!(",gangway_lbound({value},kind=8)"),
            Some(None) => ",0_8".into(),
        }
    }

    fn call_statement(&mut self, text: &str) -> Vec<String> {
        let [callee, given, rest] = chevrons(text).unwrap_or([text, "", ""]);
        let whole = format!("{callee}{rest}");
        let (own, rest) = name(&whole);
        let arguments = match group(rest) {
            Some((arguments, "")) => arguments,
            None if rest.is_empty() => "",
            _ => return vec![format!("call {}", self.reference(&whole))],
        };
        let arguments = self.with_values(own, arguments);
        let call = format!("call {}", self.call(own, &arguments, callee != text));
        if callee == text {
            return vec![if call == format!("call {own}()") && rest.is_empty() { format!("call{text}") } else { call }];
        }
        let given = Vec::from_iter(list(given).into_iter().map(keyword));
        if !(2..=4).contains(&given.len()) {
            self.refuse("chevrons take two to four values".into(), "write `<<<blocks, threads[, bytes[, stream]]>>>`");
            return Vec::new();
        }
        let mut value = |position: usize| {
            let found = given
                .iter()
                .enumerate()
                .find(|(at, it)| if it.0 == Some("stream") { position == 3 } else { *at == position });
            found.map_or("0".into(), |(_, it)| if it.1 == "*" { "-1".into() } else { self.value(it.1) })
        };
        let configure =
            format!("call gangway_cuda_configure({},{},0_8+({}),0_8+({}))", value(0), value(1), value(2), value(3));
        match self.scopes.find(self.scope, own) {
            Some(Name::Procedure(it)) if it.is_foreign => {
                vec![configure, "call gangway_cuda_offer()".into(), call, "call gangway_cuda_settle()".into()]
            }
            _ => vec![configure, call],
        }
    }

    /// flang allocates on the host, and the runtime then moves each object to its memory.
    fn allocation(&mut self, text: &str) -> Vec<String> {
        let (ty, text) = text
            .split_once("::")
            .filter(|it| !it.0.contains(',') || it.0.ends_with(')'))
            .map_or((String::new(), text), |it| (format!("{}::", it.0), it.1));
        let (objects, options): (Vec<_>, Vec<_>) = list(text).into_iter().map(keyword).partition(|it| it.0.is_none());
        let option = |name| options.iter().find(|it| it.0 == Some(name)).map(|it| it.1);
        let source = option("source").filter(|it| self.memory(it) == Memory::Device && self.addresses.is_empty());
        let mut items = Vec::from_iter(objects.iter().map(|it| self.reference(it.1)));
        for &(keyword, value) in options.iter().filter(|it| !matches!(it.0, Some("pinned" | "stream"))) {
            let keyword = keyword.filter(|&it| it != "source" || source.is_none()).unwrap_or("mold");
            items.push(format!("{keyword}={}", self.reference(value)));
        }
        let mut lines = vec![format!("allocate({ty}{})", items.join(","))];
        lines.extend(option("pinned").map(|flag| format!("{flag}=.true.")));
        for mut object in objects.iter().filter_map(|it| Designator::whole(it.1)) {
            object.parts.last_mut().into_iter().for_each(|last| last.1.clear());
            let (own, title) = (self.reference(&object.text(|_, inside| inside.into())), quoted(&object.title()));
            let data = self.scopes.data(self.scope, &object).filter(|it| it.holder + 1 == object.parts.len());
            if let Some(memory) = data.and_then(|it| it.variable.memory.number()) {
                let has_value = u8::from(option("source").is_some() && source.is_none());
                let adopt =
                    |may_fail: u8| format!("gangway_cuda_adopt({own},{memory}_4,{title},{has_value}_4,{may_fail}_4)");
                lines.push(match (option("stat"), option("pinned")) {
                    (Some(status), _) if Memory::Pinned.number() != Some(memory) => {
                        format!("if({status}==0){status}={}", adopt(1))
                    }
                    (_, Some(flag)) => format!("if({}/=0){flag}=.false.", adopt(0)),
                    _ => format!("if({}/=0)continue", adopt(0)),
                });
            }
            let unless_failed = option("stat").map_or(String::new(), |status| format!("if({status}==0)"));
            lines.extend(
                source.map(|source| format!("{unless_failed}call gangway_cuda_assign({own},{source},{title})")),
            );
        }
        lines
    }
}
