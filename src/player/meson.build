player = declare_dependency(dependencies: [base])
