//! A driver's process: all of Pharos that calls OpenCL.
//!
//! The main thread only reads requests and deals them to the channels' threads. So whatever the
//! driver is doing, it sees Pharos end, and ends the process. Nothing is released then: the system
//! does that sooner, and a driver cannot hang in it.

mod building;
mod kernel;
mod listing;

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Write};
use std::sync::mpsc::{self, Receiver, Sender};
use std::{process, thread};

use anyhow::{Context, Result};
use serde_json::{Value, json};

use self::building::{Builder, Ticket};
use self::kernel::Kernel;
use super::protocol::{ChannelId, Order, REPLY_MARK, Reply, Request};
use super::window::{self, Window};

/// Compilers recurse deeply.
const STACK_BYTES: usize = 16 << 20;

/// An order, and for a build, the right to be finished.
type Errand<'a> = (Order, Option<Ticket<'a>>);

/// Serves the requests on standard input. `windows` is the real standard output.
pub fn serve(windows: File) -> ! {
    // A thread that just ended would look like a driver that hangs.
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        report(panic);
        process::abort()
    }));
    let builder = Builder::default();
    thread::scope(|scope| {
        let mut channels: HashMap<ChannelId, Sender<Errand>> = HashMap::new();
        let lines = io::stdin().lines().map_while(Result::ok);
        for Request { channel, order } in lines.map_while(|line| serde_json::from_str(&line).ok()) {
            if matches!(order, Order::Close) {
                channels.remove(&channel);
                continue;
            }
            let ticket = matches!(order, Order::Build(_)).then(|| builder.ticket());
            let (builder, windows) = (&builder, &windows);
            let open = || {
                let (sender, errands) = mpsc::channel();
                let window = window::map(windows, channel).expect("a window can be mapped");
                let attend = move || attend(channel, window, errands, builder);
                let thread = thread::Builder::new().stack_size(STACK_BYTES);
                thread.spawn_scoped(scope, attend).expect("a thread can start");
                sender
            };
            _ = channels.entry(channel).or_insert_with(open).send((order, ticket));
        }
        builder.finish();
        signal_hook::low_level::exit(0)
    })
}

fn attend(channel: ChannelId, mut window: Window, errands: Receiver<Errand>, builder: &Builder) {
    let mut kernel = None;
    for (order, ticket) in errands {
        let outcome = obey(order, &mut window, &mut kernel, builder);
        drop(ticket);
        let reply = Reply { channel, outcome: outcome.map_err(|error| format!("{error:#}")) };
        // In one write, so that nothing that the driver prints comes between.
        _ = io::stderr().write_all(format!("{REPLY_MARK}{}\n", json!(reply)).as_bytes());
    }
}

fn obey(
    order: Order,
    window: &mut [u8],
    kernel: &mut Option<Kernel>,
    builder: &Builder,
) -> Result<Value> {
    match order {
        Order::List => return Ok(json!(listing::descriptions())),
        Order::Build(build) => {
            let source = str::from_utf8(&window[..build.source_bytes])?;
            let (built, was_cached) = builder.build(&build, source)?;
            *kernel = Some(built);
            return Ok(json!(was_cached));
        }
        Order::Run(steps) => {
            let kernel = kernel.as_mut().context("no kernel is built")?;
            steps.into_iter().try_for_each(|step| kernel.take(step, window))?;
        }
        Order::Close => {}
    }
    Ok(Value::Null)
}
