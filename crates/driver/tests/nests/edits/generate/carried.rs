//! Loops under `kernels` that carry running totals, or search for an extreme.

use fastrand::Rng;

use super::{Region, once_in, one_of};

/// Around the sizes of a tile and of a core's chunk.
fn trips(rng: &mut Rng) -> usize {
    let near = rng.choice([3, 40, 512, 1024, 3000, 8192]).unwrap();
    near + rng.usize(..7) - 3
}

fn header(rng: &mut Rng) -> &'static str {
    one_of(
        rng,
        &["int i = 0; i < n; i++", "int i = 0; i < n; i++", "long i = n - 1; i >= 0; i--", "int i = 1; i <= n; i += 2"],
    )
}

fn region(rng: &mut Rng, declarations: &str, body: &str, result: &str) -> Region {
    let header = header(rng);
    let body = format!(
        "{declarations}\n#pragma acc kernels present(a, b, c)\nfor ({header}) {{\n{body}}}\nresult = {result};\n"
    );
    Region { helpers: String::new(), body, n: trips(rng), may_overlap: true }
}

fn test(rng: &mut Rng) -> &'static str {
    match once_in(rng, 10) {
        true => one_of(rng, &["sum % 3", "count < 200", "c[i] & 1"]),
        false => one_of(
            rng,
            &["a[i] & 1", "a[i] > 20", "a[i] > a[i + 1]", "i % 3", "a[i] * 0.5 + 1 > 7.25", "a[i] && a[i + 1] % 4"],
        ),
    }
}

fn amount(rng: &mut Rng) -> &'static str {
    match once_in(rng, 8) {
        true => one_of(rng, &["sum / 4", "count", "c[i]", "b[i]"]),
        false => one_of(rng, &["a[i]", "a[i] * a[i + 1]", "i", "a[a[i] % 32]", "(a[i] > 9 ? 2 : 5)"]),
    }
}

/// A store to a place that follows from the count.
fn slot(rng: &mut Rng) -> String {
    let (array, place) = match once_in(rng, 5) {
        true => {
            (one_of(rng, &["a", "b", "c"]), one_of(rng, &["count + 1", "count / 2", "count + i % 2", "count - i + n"]))
        }
        false => ("b", one_of(rng, &["count", "count", "2 * count + 1"])),
    };
    let value = if once_in(rng, 8) { "b[count - 1] + 1" } else { one_of(rng, &["i", "a[i]", "sum"]) };
    format!("{array}[{place}] = {value};")
}

pub fn scan(rng: &mut Rng) -> Region {
    let statement = |rng: &mut Rng, kind: u8| match kind {
        0 => format!("sum {} {}; c[i] = sum;", one_of(rng, &["+=", "+=", "+=", "-=", "^="]), amount(rng)),
        1 => {
            format!("c[i + 1] = sum; if ({}) sum {} {};", test(rng), one_of(rng, &["+=", "+=", "+=", "="]), amount(rng))
        }
        2 => format!("c[i + {}] = c[i] + {};", one_of(rng, &["1", "1", "1", "2", "-1"]), amount(rng)),
        3 => format!("if ({}) {{ {} count++; }}", test(rng), slot(rng)),
        4 => format!("if ({}) {{ count++; {} }} else sum += {};", test(rng), slot(rng), amount(rng)),
        5 => format!(
            "if ({}) {{ {} if ({}) {{ count++; {} }} }}",
            test(rng),
            if rng.bool() { slot(rng) } else { String::new() },
            test(rng),
            slot(rng)
        ),
        _ => format!("{} count += ({}) != 0;", slot(rng), test(rng)),
    };
    let (kind, other) = (rng.u8(..7), rng.u8(..3));
    let mut statements = vec![statement(rng, kind)];
    statements.extend(once_in(rng, 3).then(|| statement(rng, other)));
    rng.shuffle(&mut statements);
    region(rng, "int count = 0;\nunsigned sum = 5;", &(statements.join("\n") + "\n"), "sum * 7 + count")
}

pub fn search(rng: &mut Rng) -> Region {
    let (ty, is_nest) = (one_of(rng, &["unsigned", "int", "double", "float"]), once_in(rng, 3));
    let place = if is_nest { "i + 3 * j" } else { "i" };
    let element =
        format!("({ty}){}", one_of(rng, &["a[#]", "(a[#] * a[# + 1] % 64)", "(int)(a[#] - 16)"]).replace('#', place));
    let element = if ty.contains('l') && rng.bool() { format!("{element} / (a[{place}] != 0)") } else { element };
    let order = one_of(rng, &[">", "<", ">=", "<="]);
    let comparison = if rng.bool() { format!("own {order} most") } else { format!("most {order} own") };
    let condition = match rng.u8(..8) {
        0 => format!("{} && {comparison}", test(rng).replace("sum", "i").replace("count", "i")),
        1 => format!("{comparison} && i % 5"),
        2 if rng.bool() => format!("{comparison} || i == 17"),
        _ => comparison,
    };
    let follower = one_of(rng, &["", "", "other = i * 3;", "other = b[i];", if is_nest { "other = j;" } else { "" }]);
    let miss =
        if once_in(rng, 4) { one_of(rng, &["other = best;", "sum++;", "c[i] = 1;", "own = own + 1;"]) } else { "" };
    let beside = if once_in(rng, 4) {
        one_of(rng, &["sum += a[i];", "sum += best;", "if (i % 64 == 63) most = 3;"])
    } else {
        ""
    };
    let step =
        format!("{ty} own = {element};\nif ({condition}) {{ {miss} most = own; best = i; {follower} }}\n{beside}\n");
    let body = if is_nest { format!("for (int j = 0; j < n % 11; j++) {{\n{step}}}\n") } else { step };
    let declarations = format!(
        "{ty} most = {};\nunsigned best = -1, other = 0, sum = 0;",
        one_of(rng, &["0", "9", "31", "-20", "5000"])
    );
    region(rng, &declarations, &body, "(most > 12) + 2 * best + 100003 * other + 7 * sum")
}
