! Markers that print each begin and end the first time that it is reached.
subroutine gangway_mark_begin(id, parent, line, text, file)
  integer, value :: id, parent, line
  character(*) :: text, file
  logical, save :: seen(99) = .false.
  if (.not. seen(id)) print '(3(a, i0), 2a)', 'begin ', id, ' in ', parent, ' on line ', line, ': ', text
  seen(id) = .true.
end

subroutine gangway_mark_end(id)
  integer, value :: id
  logical, save :: seen(99) = .false.
  if (.not. seen(id)) print '(a, i0)', 'end ', id
  seen(id) = .true.
end

logical function gangway_mark_condition()
  gangway_mark_condition = .true.
end

logical function gangway_mark_exists()
  gangway_mark_exists = .true.
end

subroutine gangway_mark_value()
end

subroutine gangway_mark_section()
end

subroutine gangway_mark_variable()
end

subroutine gangway_mark_routine()
end
