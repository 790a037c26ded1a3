//! Graphs of kernels that run one after another.
//!
//! Setting a node's function, shape and arguments costs a fraction of a launch, and leaves the graph's earlier launches
//! as they were. So one chain of each length serves every sequence of kernels, whether it repeats or not.

use super::super::driver::{Driver, Graphs, Handle, Overlaps, Status, status};
use super::super::launch::Kept;

/// A shorter graph saves nothing.
pub const SHORTEST: usize = 4;
/// Loops of up to four kernels, and of six, eight and twelve, find each kernel in the node that had it last.
pub const LONGEST: usize = 24;
/// Making a chain costs about as much as launching its kernels singly this many times.
const PRICE: usize = 2;

/// `CUgraphEdgeData` for a kernel that may start once the one before it has said so.
const PROGRAMMATIC_EDGE: [u8; 8] = [1, 0, 1, 0, 0, 0, 0, 0];

/// By whether their kernels overlap, and by length.
#[derive(Default)]
pub struct Chains([[Slot; LONGEST + 1]; 2]);

#[derive(Default)]
struct Slot {
    wanted: usize,
    chain: Option<Chain>,
}

struct Chain {
    executable: Handle,
    /// Each with what it is now set to. They belong to a graph that must therefore be kept.
    nodes: Vec<(Handle, Kept)>,
}

impl Chains {
    /// Launches all of the calls or none, and says which.
    pub fn launch(&mut self, driver: &Driver, calls: &[Kept], stream: Handle) -> Result<bool, Status> {
        let Some(graphs) = &driver.graphs else { return Ok(false) };
        let overlaps = driver.overlaps.as_ref().filter(|_| calls.iter().all(|call| call.get().follows_closely));
        let slot = &mut self.0[usize::from(overlaps.is_some())][calls.len()];
        slot.wanted += 1;
        if calls.len() < SHORTEST || slot.wanted <= PRICE {
            return Ok(false);
        }
        // A chain that fails is not put back.
        let mut chain = slot.chain.take().map_or_else(|| Chain::new(graphs, overlaps, calls), Ok)?;
        chain.set(graphs, calls)?;
        status!(graphs, cuGraphLaunch(chain.executable, stream)).result()?;
        slot.chain = Some(chain);
        Ok(true)
    }
}

impl Chain {
    fn new(graphs: &Graphs, overlaps: Option<&Overlaps>, calls: &[Kept]) -> Result<Chain, Status> {
        let (mut graph, mut executable, mut nodes) = (0, 0, Vec::<(Handle, Kept)>::new());
        status!(graphs, cuGraphCreate(&mut graph, 0)).result()?;
        for call in calls.iter().map(Kept::get) {
            let mut node = 0;
            let last = nodes.last().map(|(last, _)| last);
            let (after, count) =
                last.filter(|_| overlaps.is_none()).map_or((std::ptr::null(), 0), |last| (std::ptr::from_ref(last), 1));
            call.with_parameters(|call| status!(graphs, cuGraphAddKernelNode_v2(&mut node, graph, after, count, call)))
                .result()?;
            if let Some((overlaps, last)) = overlaps.zip(last) {
                status!(overlaps, cuGraphAddDependencies_v2(graph, last, &node, &PROGRAMMATIC_EDGE, 1)).result()?;
            }
            nodes.push((node, Kept::new(call)));
        }
        status!(graphs, cuGraphInstantiateWithFlags(&mut executable, graph, 0)).result()?;
        Ok(Chain { executable, nodes })
    }

    fn set(&mut self, graphs: &Graphs, calls: &[Kept]) -> Result<(), Status> {
        for ((node, kept), call) in self.nodes.iter_mut().zip(calls.iter().map(Kept::get)) {
            if kept.get() != call {
                call.with_parameters(|call| {
                    status!(graphs, cuGraphExecKernelNodeSetParams_v2(self.executable, *node, call))
                })
                .result()?;
                kept.set(call);
            }
        }
        Ok(())
    }
}
