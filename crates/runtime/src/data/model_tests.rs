//! Holds the present table against a model written from sections 2.6.7, 2.6.8, 2.7 and 3.2, under random programs.

use fastrand::Rng;
use gangway_abi::Action::{self, *};
use gangway_abi::Item;

use super::Count::{self, Dynamic, Finalize, Structured};
use super::Session;
use super::tests::{assert_all_freed, request, section};
use crate::context::Context;
use crate::error::Code;
use crate::host::Span;
use crate::records::Text;
use crate::testing::*;

/// The memory is this many words of data, and then the pointers.
const WORDS: usize = 12;
const POINTERS: usize = 2;

#[derive(Clone, Copy, Debug)]
struct Clause {
    action: Action,
    flags: u32,
    start: usize,
    end: usize,
    /// The section is named through this pointer, which points to its start.
    through: Option<usize>,
}

#[derive(Clone, Copy, Debug)]
struct Block {
    start: usize,
    end: usize,
    structured: u64,
    /// A block from `acc_map_data` starts at one, and never goes below it.
    dynamic: u64,
    is_mapped: bool,
}

#[derive(Clone, Copy, Debug, Default)]
struct Link {
    count: u64,
    /// The device address that it was attached to.
    target: usize,
}

#[derive(Default)]
struct Model {
    host: [usize; WORDS],
    /// `None` where the value is undefined.
    device: [Option<usize>; WORDS],
    blocks: Vec<Block>,
    links: [Link; POINTERS],
}

type Outcome<T = ()> = Result<T, Code>;

impl Model {
    fn find(&self, start: usize, end: usize) -> Outcome<Option<usize>> {
        match self.blocks.iter().position(|block| block.start < end && start < block.end) {
            Some(at) if start < self.blocks[at].start || self.blocks[at].end < end => Err(Code::PartlyPresent),
            found => Ok(found),
        }
    }

    fn upload(&mut self, start: usize, end: usize) {
        (start..end).for_each(|index| self.device[index] = Some(self.host[index]));
    }

    fn download(&mut self, start: usize, end: usize) {
        (start..end).for_each(|index| self.host[index] = self.device[index].expect("kernels have set every word"));
    }

    /// Says whether a count was taken.
    fn enter(&mut self, Clause { action, flags, start, end, .. }: Clause, count: Count) -> Outcome<bool> {
        let found = match (self.find(start, end), action) {
            (Ok(None) | Err(_), NoCreate) => return Ok(false),
            (Ok(None), Present) => return Err(Code::NotPresent),
            (found, _) => found?,
        };
        if found.is_none() {
            self.blocks.push(Block { start, end, structured: 0, dynamic: 0, is_mapped: false });
            self.device[start..end].fill((flags & Item::ZERO != 0).then_some(0));
        }
        if matches!(action, Copy | CopyIn) && (found.is_none() || flags & Item::ALWAYS_IN != 0) {
            self.upload(start, end);
        }
        let at = found.unwrap_or(self.blocks.len() - 1);
        *(if count == Structured { &mut self.blocks[at].structured } else { &mut self.blocks[at].dynamic }) += 1;
        Ok(true)
    }

    fn leave(&mut self, Clause { action, flags, start, end, through }: Clause, count: Count) -> Outcome {
        let Some(at) = self.find(start, end)? else { return Ok(()) };
        if let Some(pointer) = through.filter(|_| count == Structured || self.blocks[at].dynamic > 0) {
            self.detach(pointer, count);
        }
        let block = &mut self.blocks[at];
        match count {
            Structured => block.structured -= 1,
            Dynamic => block.dynamic = block.dynamic.saturating_sub(1).max(block.is_mapped.into()),
            Finalize => block.dynamic = block.is_mapped.into(),
        }
        let is_last = block.structured + block.dynamic == 0;
        if matches!(action, Copy | CopyOut) && (is_last || flags & Item::ALWAYS_OUT != 0) {
            self.download(start, end);
        }
        if is_last {
            self.blocks.remove(at);
        }
        Ok(())
    }

    fn attach(&mut self, pointer: usize, target: usize) {
        let link = &mut self.links[pointer];
        *link = Link { count: if link.target == target { link.count + 1 } else { 1 }, target };
    }

    fn detach(&mut self, pointer: usize, count: Count) {
        let link = &mut self.links[pointer];
        link.count = if count == Finalize { 0 } else { link.count.saturating_sub(1) };
    }
}

/// The runtime and the model, side by side.
struct Trial<'a> {
    context: &'a Context,
    memory: usize,
    model: Model,
    random: Rng,
    /// The program's own device memory, by the word that it is mapped to.
    borrowed: Vec<(usize, usize)>,
}

fn code<T>(result: crate::error::Result<T>) -> Outcome<T> {
    result.map_err(|error| error.kind())
}

impl Trial<'_> {
    fn address(&self, word: usize) -> usize {
        self.memory + 8 * word
    }

    fn on_device(&self, word: usize) -> usize {
        self.context.table().at(self.address(word)).unwrap().translate(self.address(word))
    }

    /// Each pointer always points to the same word.
    fn target(pointer: usize) -> usize {
        pointer * 4
    }

    fn clause(&mut self, actions: &[Action], flags: &[u32]) -> Clause {
        let (action, flags) = (*self.random.choice(actions).unwrap(), *self.random.choice(flags).unwrap());
        let through = self.random.bool().then(|| self.random.usize(0..POINTERS));
        let start = through.map_or(self.random.usize(0..WORDS / 2) * 2, Self::target);
        let clause = Clause { action, flags, start, end: (start + self.random.usize(1..=4)).min(WORDS), through };
        // What a pointer does that leads to absent data is an extension, and no part of the model.
        let is_whole = matches!(self.model.find(clause.start, clause.end), Ok(Some(_)));
        let makes_it = matches!(action, Copy | CopyIn | Create) && self.model.find(clause.start, clause.end).is_ok();
        Clause { through: through.filter(|_| is_whole || makes_it), ..clause }
    }

    fn item(&self, Clause { action, flags, start, end, through }: Clause) -> Item {
        let item = match through {
            Some(pointer) => {
                item(c"s.p[0:n]", action, self.address(WORDS + pointer), &[(0, (end - start) as i64, 1, true)])
            }
            None => section(action, self.memory, start, end - start),
        };
        Item { flags, ..item }
    }

    fn enter(&mut self, clause: Clause, count: Count, depth: usize) {
        let mut region = request(self.context, &[self.item(clause)]);
        let (got, want) = (code(region.enter(count, None)), self.model.enter(clause, count));
        assert_eq!(got, want.map(drop), "{clause:?}");
        if let Some(pointer) = clause.through.filter(|_| want.is_ok()) {
            self.model.attach(pointer, self.on_device(clause.start));
        }
        self.compare();
        if count == Structured && want.is_ok() {
            (0..self.random.usize(0..5)).for_each(|_| self.step(depth + 1));
            region.leave(Structured, None).unwrap();
            if want == Ok(true) {
                self.model.leave(clause, Structured).unwrap();
            }
        }
    }

    fn step(&mut self, depth: usize) {
        let count = if self.random.u8(0..4) == 0 { Finalize } else { Dynamic };
        let pointer = self.random.usize(0..POINTERS);
        let named = |action| [item(c"s.p", action, self.address(WORDS + pointer), &[])];
        let (attach, mut detach) = (request(self.context, &named(Attach)), request(self.context, &named(Detach)));
        match self.random.usize(usize::from(depth > 3) * 3..13) {
            0..3 => {
                let flags =
                    [0, 0, Item::ALWAYS_IN, Item::ALWAYS_OUT, Item::ALWAYS_IN | Item::ALWAYS_OUT, Item::CAPTURE];
                let clause = self.clause(&[Copy, CopyIn, CopyOut, Create, Present, NoCreate], &flags);
                self.enter(clause, Structured, depth);
            }
            3..5 => {
                let clause = self.clause(&[CopyIn, Create], &[0, Item::ALWAYS_IN, Item::ZERO]);
                self.enter(clause, Dynamic, depth);
            }
            5..8 => {
                let clause = self.clause(&[CopyOut, Delete], &[0, 0, Item::ALWAYS_OUT]);
                let got = code(request(self.context, &[self.item(clause)]).leave(count, None));
                assert_eq!(got, self.model.leave(clause, count), "{clause:?}");
            }
            8 => self.update(),
            9 if self.model.find(Self::target(pointer), Self::target(pointer) + 1) != Ok(None) => {
                { attach }.enter(Dynamic, None).unwrap();
                self.model.attach(pointer, self.on_device(Self::target(pointer)));
            }
            9 | 10 => {
                detach.leave(count, None).unwrap();
                self.model.detach(pointer, count);
            }
            11 => self.map(),
            _ => self.unmap(),
        }
        self.compare();
    }

    fn update(&mut self) {
        let clause @ Clause { start, end, .. } = self.clause(&[UpdateDevice, UpdateSelf], &[0]);
        let want = self.model.find(start, end).and_then(|found| found.map(drop).ok_or(Code::NotPresent));
        assert_eq!(code(request(self.context, &[self.item(clause)]).update(None)), want, "{clause:?}");
        match (want, clause.action) {
            (Ok(()), UpdateDevice) => self.model.upload(start, end),
            (Ok(()), _) => self.model.download(start, end),
            _ => {}
        }
    }

    fn session(&self) -> Session<'_> {
        Session::new(task(self.context, &directive(&[])))
    }

    fn map(&mut self) {
        let Clause { start, end, .. } = self.clause(&[Create], &[0]);
        let span = Span::new(self.address(start), 8 * (end - start));
        let block = self.context.allocate(span.size(), 0, Text::NONE).unwrap();
        self.borrowed.push((start, block));
        let want = if self.model.find(start, end) == Ok(None) { Ok(()) } else { Err(Code::Present) };
        assert_eq!(code(self.session().borrow(span, block, crate::records::Text::NONE)), want);
        if want.is_ok() {
            assert_eq!(self.on_device(start), block);
            self.model.blocks.push(Block { start, end, structured: 0, dynamic: 1, is_mapped: true });
            self.model.device[start..end].fill(None);
        }
    }

    fn unmap(&mut self) {
        let Some(&(start, _)) = self.random.choice(&self.borrowed) else { return };
        let want = match self.model.blocks.iter().position(|block| block.start == start && block.is_mapped) {
            None => Err(Code::InvalidArgument),
            Some(at) if self.model.blocks[at].structured > 0 => Err(Code::Present),
            Some(at) => Ok(_ = self.model.blocks.remove(at)),
        };
        assert_eq!(code(self.session().give_back(self.address(start))), want);
    }

    /// Then changes every word on both sides, so that any copy, or the lack of one, shows in the next comparison.
    fn compare(&mut self) {
        assert_eq!(read(self.memory, WORDS), self.model.host);
        assert_eq!(self.context.table().mappings().count(), self.model.blocks.len() + 1);
        for block in self.model.blocks.clone() {
            let span = Span::new(self.address(block.start), 8 * (block.end - block.start));
            let counts =
                self.context.table().find(span).map(|it| (it.host, it.structured, it.dynamic + u64::from(it.borrowed)));
            assert_eq!(counts, Some((span, block.structured, block.dynamic)));
            for word in block.start..block.end {
                let (address, new) = (self.on_device(word), self.random.usize(..));
                assert!(self.model.device[word].replace(new).is_none_or(|old| old == get(address, 0)), "word {word}");
                set(address, 0, new);
            }
        }
        for (pointer, link) in self.model.links.into_iter().enumerate() {
            let (slot, own) = (self.address(WORDS + pointer), self.address(Self::target(pointer)));
            let count = self.context.table().at(slot).unwrap().attached.get(&slot).map_or(0, |it| it.count);
            let on_device = get(self.on_device(WORDS + pointer), 0);
            assert_eq!(
                (count, on_device, get(slot, 0)),
                (link.count, if link.count > 0 { link.target } else { own }, own)
            );
        }
        for word in 0..WORDS {
            self.model.host[word] = self.random.usize(..);
            set(self.memory, word, self.model.host[word]);
        }
    }
}

#[test]
fn the_present_table_does_what_a_simple_model_does() {
    for seed in 0..300 {
        let (context, memory) = (context(), words([0; WORDS + POINTERS]));
        let mut trial = Trial {
            context: &context,
            memory,
            model: Model::default(),
            random: Rng::with_seed(seed),
            borrowed: Vec::new(),
        };
        (0..POINTERS).for_each(|pointer| set(memory, WORDS + pointer, trial.address(Trial::target(pointer))));
        request(&context, &[section(CopyIn, memory, WORDS, POINTERS)]).enter(Dynamic, None).unwrap();
        println!("seed {seed}");
        (0..40).for_each(|_| trial.step(0));
        trial.session().clear().unwrap();
        trial.borrowed.iter().for_each(|&(_, block)| context.free_copy(block).unwrap());
        assert_all_freed(&context);
    }
}
