//! Racing to create a room.

use std::sync::Mutex;

use agent_rooms_guest::model::error::Kind;
use agent_rooms_guest::rules::rooms;

use crate::seeds;
use crate::world::{Faults, World};

fn one_creator_wins_and_a_dead_one_blocks_nobody() {
    for seed in seeds() {
        let (world, winners) = (World::new(seed), Mutex::new(Vec::new()));
        world.race(
            3,
            Faults { crash: Some((1, seed % 30 + 1)), ..Faults::default() },
            |id, cx| match rooms::create_room(cx, ["Room", "room"][id % 2].into(), Some(id.to_string())) {
                _ if world.state().is_dead(id) => {}
                Ok(()) => winners.lock().unwrap().push(id.to_string()),
                Err(error) => assert_eq!(error.kind, Kind::Other("ROOM_ALREADY_EXISTS"), "seed {seed}"),
            },
        );
        let made: Vec<_> = rooms::list_rooms(&world.alone(), None, None, None)
            .unwrap()
            .rooms
            .into_iter()
            .flat_map(|room| room.description)
            .collect();
        let winners = winners.into_inner().unwrap();
        let won_unheard = winners.is_empty() && made == ["1"] && world.state().is_dead(1);
        assert!(made.len() == 1 && (made == winners || won_unheard), "seed {seed}: made {made:?}, won {winners:?}");
    }
}

on_both_disks!(one_creator_wins_and_a_dead_one_blocks_nobody);
