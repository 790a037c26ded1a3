//! One execution of a region's kernels: in order, or as its launcher directs.

use std::ops::Range;

use gangway_abi::{Demand, Target, Variant};
use smallvec::SmallVec;

use super::arguments::Arguments;
use super::shape;
use crate::device::{Code, Launch, Users};
use crate::error::Result;
use crate::event::{Details, Event};
use crate::host::Span;
use crate::queue::Queue;
use crate::records::{self, Text};
use crate::task::Task;

pub struct Run<'a, 'b> {
    task: &'a Task<'a>,
    variant: &'a Variant,
    arguments: &'a mut Arguments<'b>,
}

impl<'a, 'b> Run<'a, 'b> {
    pub fn new(task: &'a Task<'a>, variant: &'a Variant, arguments: &'a mut Arguments<'b>) -> Run<'a, 'b> {
        Run { task, variant, arguments }
    }

    pub fn perform(mut self) -> Result {
        let Some(launcher) = self.variant.launcher else {
            return self.launch(0..records::kernels(self.variant).len());
        };
        let words = SmallVec::<[u64; 128]>::from_slice(&self.arguments.words);
        // SAFETY: the words are those that its variant describes.
        unsafe { launcher(words.as_ptr(), (&raw mut self).cast()) };
        Ok(())
    }

    pub fn launch(&mut self, kernels: Range<usize>) -> Result {
        records::kernels(self.variant)[kernels].iter().try_for_each(|kernel| {
            let (image, binaries) = (records::image(self.variant), records::binaries(self.variant));
            let code = Code { kernel, image, binaries, constants: records::constants(self.variant) };
            self.launch_one(code).map_err(|error| error.at(code.place()))
        })
    }

    fn launch_one(&mut self, code: Code) -> Result {
        let (&Task { context, queue, .. }, Arguments { words, untranslated, .. }) = (self.task, &mut *self.arguments);
        let mut demand = Demand::default();
        // SAFETY: the words are those that this kernel's variant describes.
        unsafe { (code.kernel.measure)(words.as_ptr(), &mut demand) };
        if demand.skip != 0 {
            return Ok(());
        }
        let device = &*context.device;
        let resident = |threads| device.resident_gangs(code, threads);
        let spare = || context.scratch.spare(context, queue);
        let grid = self.task.grid.copied();
        let shape = match grid {
            Some(grid) => shape::of_grid(grid),
            None => {
                shape::choose(context.target, &demand, code.kernel.flags, device.most_threads(code)?, resident, spare)?
            }
        };
        if demand.gangs > shape.gangs.into() && context.target != Target::Host {
            shape::warn_of_fewer_gangs(code.place(), shape.gangs.into());
        }
        let scratch_bytes = shape::scratch_per_gang(&demand, shape).saturating_mul(shape.gangs.into());
        // Growing the buffer is no part of the kernel's time.
        if self.task.is_watched && !context.shares_memory() {
            context.scratch.lend(context, queue, scratch_bytes as usize, |_| Ok(()))?;
        }
        let details = || Details::Launch { name: Text::of_record(code.kernel.name), place: code.place(), shape };
        let own = words.len();
        for constant in &demand.constants.0[..demand.constant_count as usize] {
            // SAFETY: the kernel has set as many as it counts.
            words.push(unsafe { constant.assume_init() });
        }
        let outcome = self.task.during(Event::EnqueueLaunchStart, details, || {
            context.scratch.lend(context, queue, scratch_bytes as usize, |scratch| {
                words[0] = scratch as u64;
                let is_awaited = queue == Queue::Sync && !self.task.runs_on;
                device.launch(&Launch { code, shape, words, untranslated, is_awaited, grid }, queue)
            })
        });
        words.truncate(own);
        outcome
    }

    pub fn set(&mut self, word: usize, value: u64) {
        self.arguments.words[word] = value;
    }

    pub fn allocate(&mut self, word: usize, size: usize) -> Result<usize> {
        let Arguments { words, temporaries, .. } = &mut *self.arguments;
        let old = std::mem::take(&mut words[word]) as usize;
        if let Some(position) = temporaries.iter().position(|&block| block == old) {
            self.task.context.device.free(temporaries.remove(position), Users::Only(self.task.queue))?;
        }
        if size > 0 {
            let block = self.task.context.allocate(size, 0, Text::new(c"a temporary array"));
            let block = block.map_err(|error| error.at(self.task.place))?;
            temporaries.push(block);
            words[word] = block as u64;
        }
        Ok(words[word] as usize)
    }

    pub fn fetch(&mut self, address: usize, size: usize) -> Result<u64> {
        let (device, mut value) = (&self.task.context.device, 0u64);
        let done = device.download(Span::new(&raw mut value as usize, size), address, self.task.queue);
        done.and_then(|()| device.finish(self.task.queue)).map_err(|error| error.at(self.task.place))?;
        Ok(value)
    }
}
