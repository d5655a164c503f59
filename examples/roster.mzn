% A week on a small ward, which cannot be staffed. Ask why: pharos --explain roster.mzn

enum Nurse = {Ada, Ben, Cleo, Dev};
enum Day = {Mon, Tue, Wed, Thu, Fri, Sat, Sun};
enum Shift = {Off, Early, Late, Night};

array [Nurse] of set of Day: leave = [{Sat, Sun}, {Thu}, {}, {Mon}];

array [Nurse, Day] of var Shift: work;

constraint :: "every shift is covered"
  forall (day in Day, shift in Early..Night) (exists (nurse in Nurse) (work[nurse, day] = shift));

constraint :: "rest after a night"
  forall (nurse in Nurse, day in Mon..Sat) (
    work[nurse, day] = Night -> work[nurse, enum_next(Day, day)] in {Off, Night}
  );

constraint :: "leave" forall (nurse in Nurse, day in leave[nurse]) (work[nurse, day] = Off);

% What the nurses have asked for.
constraint work[Cleo, Wed] = Night;
constraint work[Dev, Thu] = Night;
constraint forall (day in Day) (work[Ada, day] != Night);

output ["\(nurse): \([work[nurse, day] | day in Day])\n" | nurse in Nurse];
