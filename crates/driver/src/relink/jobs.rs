//! Runs several compilations at once, within make's limit on jobs.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{OnceLock, mpsc};

use jobserver::Client;

/// Where the jobs beyond this process's own come from. `None` if there are none to be had.
fn client() -> Option<Client> {
    // SAFETY: the descriptors are checked to be pipes, and no tool of ours is running, so none of them is ours.
    if let Ok(client) = unsafe { Client::from_env_ext(true) }.client {
        return Some(client);
    }
    // Before version 4.4, make shares its jobs only with the commands that are marked with `+`.
    let is_unlimited = std::env::var("MAKEFLAGS").is_ok_and(|flags| flags.split(' ').any(|flag| flag == "-j"));
    let is_free = std::env::var_os("MAKELEVEL").is_none() || is_unlimited;
    Client::new(std::thread::available_parallelism().ok().filter(|_| is_free)?.get() - 1).ok()
}

/// The results are in the order of the items.
pub fn map<T: Sync, R: Send + Sync>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let (next, results) = (AtomicUsize::new(0), Vec::from_iter(items.iter().map(|_| OnceLock::new())));
    let drain = &|| {
        while let index = next.fetch_add(1, Relaxed)
            && let Some(item) = items.get(index)
        {
            results[index].get_or_init(|| work(item));
        }
    };
    std::thread::scope(|scope| {
        let (sender, tokens) = mpsc::channel();
        let client = (items.len() > 1).then(client).flatten();
        let helper = client.and_then(|client| client.into_helper_thread(move |token| _ = sender.send(token)).ok());
        helper.iter().for_each(|helper| (1..items.len()).for_each(|_| helper.request_token()));
        scope.spawn(move || {
            for token in tokens.into_iter().flatten() {
                scope.spawn(move || {
                    drain();
                    drop(token);
                });
            }
        });
        drain();
    });
    results.into_iter().filter_map(OnceLock::into_inner).collect()
}
