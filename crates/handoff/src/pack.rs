//! The packer. Each kind of item waits in a queue, most needed first, and the queues fill the page side by side, each at
//! the pace of its share. What one does not need goes to the others, so the same shares serve every size.

use std::iter::Peekable;

use crate::page::{Item, Page};

pub struct Queue<'a> {
    share: usize,
    used: usize,
    /// Items are made only when their turn comes, so the work follows the size of the brief and not that of the log.
    items: Peekable<Box<dyn Iterator<Item = Item<'a>> + 'a>>,
}

impl<'a> Queue<'a> {
    pub fn new(share: usize, items: impl Iterator<Item = Item<'a>> + 'a) -> Queue<'a> {
        Queue { share, used: 0, items: (Box::new(items) as Box<dyn Iterator<Item = Item<'a>>>).peekable() }
    }

    /// How far past its share the next item would take this queue. The lowest goes first.
    fn priority(&mut self) -> Option<usize> {
        self.items.peek().map(|item| (self.used + item.rough_size()) * 100 / self.share)
    }
}

pub fn pack(page: &mut Page, mut queues: Vec<Queue>) {
    while let Some((_, at)) = queues.iter_mut().enumerate().filter_map(|(at, it)| Some((it.priority()?, at))).min() {
        let room = page.room();
        if queues[at].items.next().is_some_and(|item| page.put(&item)) {
            queues[at].used += room.saturating_sub(page.room());
        } else {
            // Later items may rest on this one, as a rule does on the message that lifts it.
            queues.remove(at);
        }
    }
}
