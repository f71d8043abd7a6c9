//! A small heap dump, made by hand: a class whose static field has a chain of orders, each with an
//! array. A thread has one more order on its stack, and one order is garbage.

const OBJECT: u64 = 0x100;
const CLASS: u64 = 0x200;
const SHOP: u64 = 0x300;
const ORDER: u64 = 0x400;
const FIRST_OBJECT: u64 = 0x1000;
/// An order has 24 bytes and its array 40, in a JVM with compressed references.
const STEP: u64 = 64;

pub(super) struct Sample {
    pub(super) orders: u64,
    pub(super) id_bytes: usize,
    pub(super) has_classes_last: bool,
}

impl Default for Sample {
    fn default() -> Sample {
        Sample { orders: 20, id_bytes: 8, has_classes_last: false }
    }
}

fn number(value: u32) -> Vec<u8> {
    value.to_be_bytes().into()
}

fn record(tag: u8, body: Vec<u8>) -> Vec<u8> {
    [vec![tag], number(0), number(body.len() as u32), body].concat()
}

impl Sample {
    fn id(&self, id: u64) -> Vec<u8> {
        id.to_be_bytes()[8 - self.id_bytes..].into()
    }

    /// Its fields all hold references, and each is the id of its name.
    fn class(&self, id: u64, statics: &[(u64, u64)], fields: &[u64]) -> Vec<u8> {
        let superclass = self.id(if id == OBJECT { 0 } else { OBJECT });
        let head =
            [vec![0x20], self.id(id), number(0), superclass, self.id(0).repeat(5), number(0)];
        let values =
            statics.iter().flat_map(|&(name, held)| [self.id(name), vec![2], self.id(held)]);
        let fields = [vec![0, fields.len() as u8]]
            .into_iter()
            .chain(fields.iter().map(|&it| [self.id(it), vec![2]].concat()));
        head.into_iter()
            .chain([vec![0, 0, 0, statics.len() as u8]])
            .chain(values)
            .chain(fields)
            .flatten()
            .collect()
    }

    /// Every fourth array has only zeros, and the others have one of three contents.
    fn order(&self, position: u64) -> Vec<u8> {
        let id = FIRST_OBJECT + STEP * position;
        let next = if position + 1 < self.orders { id + STEP } else { 0 };
        let fields = [self.id(next), self.id(id + 24)].concat();
        let order = [
            vec![0x21],
            self.id(id),
            number(0),
            self.id(ORDER),
            number(fields.len() as u32),
            fields,
        ];
        let array = [
            vec![0x23],
            self.id(id + 24),
            number(0),
            number(24),
            vec![8],
            vec![position as u8 % 4; 24],
        ];
        [order.concat(), array.concat()].concat()
    }

    pub(super) fn bytes(&self) -> Vec<u8> {
        let mut out =
            [b"JAVA PROFILE 1.0.2\0".into(), number(self.id_bytes as u32), vec![0; 8]].concat();
        let names = [
            "java/lang/Object",
            "java/lang/Class",
            "shop/Shop",
            "shop/Order",
            "first",
            "next",
            "data",
        ];
        for (id, name) in (1..).zip(names) {
            out.extend(record(0x01, [self.id(id), name.into()].concat()));
        }
        for (name, class) in (1..).zip([OBJECT, CLASS, SHOP, ORDER]) {
            out.extend(record(
                0x02,
                [number(name as u32), self.id(class), number(0), self.id(name)].concat(),
            ));
        }
        let classes = [
            self.class(OBJECT, &[], &[]),
            self.class(CLASS, &[], &[]),
            self.class(SHOP, &[(5, FIRST_OBJECT)], &[]),
            self.class(ORDER, &[], &[6, 7]),
        ];
        let local = [vec![0x03], self.id(FIRST_OBJECT + STEP * self.orders), number(1), number(0)];
        let mut segments = [
            classes.concat(),
            (0..self.orders + 2).flat_map(|it| self.order(it)).collect(),
            local.concat(),
        ];
        if self.has_classes_last {
            segments.rotate_left(1);
        }
        out.extend(segments.into_iter().flat_map(|segment| record(0x1c, segment)));
        [out, record(0x2c, Vec::new())].concat()
    }
}
