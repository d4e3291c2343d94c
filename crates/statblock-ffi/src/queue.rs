//! Queues
//!
//! Any thread can push a command without waiting for the world.

use crate::command::Command;
use crate::error::{Fault, Result, Status, guard};
use crate::handles::{Bool, Queue, Ticket, World};
use crate::memory::{In, Out};
use crate::run::Outcome;
use crate::table::{HandleKind, HandleTable};

/// Makes an empty queue. Free the result.
#[unsafe(no_mangle)]
pub extern "C" fn statblock_queue_new(queue: Out<Queue>) -> Status {
    guard(|| {
        queue.open("queue")?.set(Queue(QUEUES.insert(statblock::CommandQueue::new())?));
        Ok(())
    })
}

/// Copies a command to the end of the queue. The world checks it only when the queue runs. `ticket` may be null;
/// otherwise free the result, which does not stop the command.
#[unsafe(no_mangle)]
pub extern "C" fn statblock_queue_push(queue: Queue, command: In<Command>, ticket: Out<Ticket>) -> Status {
    guard(|| {
        let (command, out) = (command.read("command")?, ticket.optional("ticket")?);
        let pushed = queue.get()?.push(command.convert()?);
        if out.is_wanted() {
            out.set(Ticket(TICKETS.insert((pushed, command.keeps_activation()))?));
        }
        Ok(())
    })
}

/// Runs the waiting commands in the order in which they arrived, each as its own transaction. `count`, which may be
/// null, tells how many there were.
#[unsafe(no_mangle)]
pub extern "C" fn statblock_world_run_queue(world: World, queue: Queue, count: Out<usize>) -> Status {
    guard(|| {
        let (queue, count) = (queue.get()?, count.optional("count")?);
        world.change(|parts| Ok(parts.world.run_queue(&queue))).map(|ran| count.set(ran))
    })
}

/// Whether the ticket's command has run.
#[unsafe(no_mangle)]
pub extern "C" fn statblock_ticket_is_done(ticket: Ticket, is_done: Out<Bool>) -> Status {
    guard(|| TICKETS.read(ticket.0, |(ticket, _)| is_done.write("is_done", ticket.result().is_some())))
}

/// Returns the status of the ticket's command, and gives its outcome as running it would; each call gives an
/// activation of its own. Before the command has run, it is invalid. `outcome` may be null.
#[unsafe(no_mangle)]
pub extern "C" fn statblock_ticket_result(ticket: Ticket, outcome: Out<Outcome>) -> Status {
    guard(|| {
        let out = outcome.optional("outcome")?;
        let (result, keeps_activation) =
            TICKETS.read(ticket.0, |(ticket, keeps)| Ok((ticket.result().cloned(), *keeps)))?;
        let outcome = result.ok_or_else(|| Fault::invalid("the queue has not run the command yet"))??;
        out.set(Outcome::new(outcome, out.is_wanted() && keeps_activation)?);
        Ok(())
    })
}

pub(crate) static QUEUES: HandleTable<statblock::CommandQueue> = HandleTable::new(HandleKind::Queue);

/// Each with whether its command asked for the activation.
pub(crate) static TICKETS: HandleTable<(statblock::Ticket, bool)> = HandleTable::new(HandleKind::Ticket);

impl Queue {
    fn get(self) -> Result<statblock::CommandQueue> {
        QUEUES.read(self.0, |queue| Ok(queue.clone()))
    }
}
